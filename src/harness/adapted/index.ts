import { glance } from "../claude-code/tool-call.ts";
import type { Harness } from "../harness.ts";
import type { Layout } from "./layout.ts";

interface Traits extends Pick<Harness, "name" | "title" | "folder" | "adapter"> {
  /** A variable that it sets for its agent's shell. None of them names the session there. */
  marker: string;
  layout(): Promise<Layout>;
}

const adapted = ({ marker, layout, ...traits }: Traits): Harness => ({
  ...traits,
  glance,
  hooks: () => import("../claude-code/hooks.ts"),
  launchDir: () => undefined,
  ambientActor: () => (process.env[marker] ? traits.name : undefined),
  callIdOf: async ({ callId }, tool, input) =>
    typeof callId === "string" ? callId : (await import("./adapter.ts")).callIdFor(tool, input),
  installer: async () => (await import("./installer.ts")).installerFor(traits, await layout()),
});

export const ADAPTED: Harness[] = [
  adapted({
    name: "codex",
    title: "Codex",
    folder: ".codex",
    marker: "CODEX_THREAD_ID",
    adapter: async () => (await import("../codex/adapter.ts")).adapter,
    layout: async () => (await import("../codex/layout.ts")).layout,
  }),
  adapted({
    name: "gemini-cli",
    title: "Gemini CLI",
    folder: ".gemini",
    marker: "GEMINI_CLI",
    adapter: async () => (await import("../gemini-cli/adapter.ts")).adapter,
    layout: async () => (await import("../gemini-cli/layout.ts")).layout,
  }),
  adapted({
    name: "kiro",
    title: "Kiro",
    folder: ".kiro",
    marker: "KIRO_SESSION_ID",
    adapter: async () => (await import("../kiro/adapter.ts")).adapter,
    layout: async () => (await import("../kiro/layout.ts")).layout,
  }),
  adapted({
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    marker: "CURSOR_AGENT",
    adapter: async () => (await import("../cursor/adapter.ts")).adapter,
    layout: async () => (await import("../cursor/layout.ts")).layout,
  }),
];
