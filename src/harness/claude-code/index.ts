import type { Harness } from "../harness.ts";
import { actorOf, readHook, writeHook } from "./hooks.ts";

export const claudeCode: Harness = {
  name: "claude-code",
  title: "Claude Code",
  readHook,
  writeHook,
  launchDir: () => process.env.CLAUDE_PROJECT_DIR || undefined,
  ambientActor() {
    const session = process.env.CLAUDE_CODE_SESSION_ID;
    return session ? actorOf(session) : undefined;
  },
  callIdOf(meta) {
    const id = meta["claudecode/toolUseId"];
    return typeof id === "string" ? id : undefined;
  },
  installer: async () => (await import("./installer.ts")).installer,
};
