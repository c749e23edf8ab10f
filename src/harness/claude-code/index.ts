import type { Harness } from "../harness.ts";
import { actorOf } from "./actor.ts";
import { glance } from "./tool-call.ts";

export const claudeCode: Harness = {
  name: "claude-code",
  title: "Claude Code",
  folder: ".claude",
  glance,
  hooks: () => import("./hooks.ts"),
  launchDir: () => process.env.CLAUDE_PROJECT_DIR || undefined,
  ambientActor() {
    const session = process.env.CLAUDE_CODE_SESSION_ID;
    return session ? actorOf(session) : undefined;
  },
  async callIdOf(meta) {
    const id = meta["claudecode/toolUseId"];
    return typeof id === "string" ? id : undefined;
  },
  installer: async () => (await import("./installer.ts")).installer,
};
