import { join } from "node:path";
import { variables } from "../core/base/environment.ts";
import { once } from "../core/base/once.ts";
import { homeDir } from "../core/base/user-dirs.ts";
import { isFromEditor } from "./copilot/sender.ts";
import type { Harness } from "./harness.ts";
import type { Layout } from "./layout.ts";
import type { Fields } from "./payload.ts";
import type { PluginLayout } from "./plugin-installer.ts";

/** A folder in the user's home, unless a variable moves it. */
const atHome =
  (folder: string, variable = "") =>
  (): string =>
    variables()[variable] || join(homeDir(), folder);

export const DEFAULT_HARNESS: Harness = {
  name: "claude-code",
  title: "Claude Code",
  folder: ".claude",
  // From this release, a hook's entry has arguments.
  program: { name: "claude", oldest: "2.1.139" },
  usersFolder: atHome(".claude", "CLAUDE_CONFIG_DIR"),
  hooks: once(async () => (await import("./claude-code/hooks.ts")).hooks),
  // The others copy its payloads more or less closely, so it is what is left when none of them knows one.
  hasSent: () => false,
  ambientActor() {
    const session = variables().CLAUDE_CODE_SESSION_ID;
    return session && `claude-code:${session}`;
  },
  launchDir: () => variables().CLAUDE_PROJECT_DIR || undefined,
  callIdKey: "claudecode/toolUseId",
  memoryFolder: async (project) => (await import("./claude-code/auto-memory.ts")).autoMemoryFolder(project),
  installer: async () => (await import("./claude-code/installer.ts")).installer,
  transcripts: async () => (await import("./claude-code/transcripts.ts")).transcripts,
};

interface Traits<Form> extends Omit<Harness, "ambientActor" | "installer"> {
  /** A variable that it sets for its agent's shell. The hook before a command notes whose it is. */
  marker: string;
  layout(): Promise<Form>;
}

const markedBy = (marker: string, name: string) => (): string | undefined => (variables()[marker] ? name : undefined);

const withShellLines = ({ marker, layout, ...traits }: Traits<Layout>): Harness => ({
  ...traits,
  ambientActor: markedBy(marker, traits.name),
  installer: async () => (await import("./line-installer.ts")).installerFor(traits, await layout()),
});

const withPlugin = ({ marker, layout, ...traits }: Traits<PluginLayout>): Harness => ({
  ...traits,
  ambientActor: markedBy(marker, traits.name),
  installer: async () => (await import("./plugin-installer.ts")).installerFor(traits, await layout()),
});

const copilotFolder = atHome(".copilot", "COPILOT_HOME");
const piFolder = atHome(".pi/agent", "PI_CODING_AGENT_DIR");

export const HARNESSES: Harness[] = [
  DEFAULT_HARNESS,
  withShellLines({
    name: "codex",
    title: "Codex",
    folder: ".codex",
    // Before this release, a hook was not told the folder that a command runs in.
    program: { name: "codex", oldest: "0.154.0" },
    usersFolder: atHome(".codex", "CODEX_HOME"),
    marker: "CODEX_THREAD_ID",
    callIdKey: "callId",
    hasSent: ({ turn_id, tool_name }) => turn_id !== undefined || tool_name === "apply_patch",
    hooks: once(async () => (await import("./codex/hooks.ts")).hooks),
    layout: async () => (await import("./codex/layout.ts")).layout,
    transcripts: async () => (await import("./codex/transcripts.ts")).transcripts,
  }),
  withShellLines({
    name: "gemini-cli",
    title: "Gemini CLI",
    folder: ".gemini",
    // From this release, a server's tools are named mcp_SERVER_TOOL.
    program: { name: "gemini", oldest: "0.34.0" },
    usersFolder: atHome(".gemini"),
    marker: "GEMINI_CLI",
    hasSent: ({ hook_event_name }) => /^(?:Before|After)(?:Tool|Agent)$/.test(String(hook_event_name)),
    hooks: once(async () => (await import("./gemini-cli/hooks.ts")).hooks),
    layout: async () => (await import("./gemini-cli/layout.ts")).layout,
    transcripts: async () => (await import("./gemini-cli/transcripts.ts")).transcripts,
  }),
  withShellLines({
    name: "kiro",
    title: "Kiro",
    folder: ".kiro",
    usersFolder: atHome(".kiro"),
    marker: "KIRO_SESSION_ID",
    hasSent: ({ tool_name }) => /^(?:execute_bash|fs_\w+|str_replace|delete_file)$/.test(String(tool_name)),
    hooks: once(async () => (await import("./kiro/hooks.ts")).hooks),
    layout: async () => (await import("./kiro/layout.ts")).layout,
  }),
  withShellLines({
    name: "cursor",
    title: "Cursor",
    folder: ".cursor",
    usersFolder: atHome(".cursor"),
    marker: "CURSOR_AGENT",
    runsOthersHooks: true,
    hasSent: ({ cursor_version }) => cursor_version !== undefined,
    hooks: once(async () => (await import("./cursor/hooks.ts")).hooks),
    layout: async () => (await import("./cursor/layout.ts")).layout,
  }),
  withShellLines({
    name: "copilot",
    title: "Copilot",
    folder: ".github",
    // From this release, a hook is told that it has held the turn already.
    program: { name: "copilot", oldest: "1.0.72" },
    sign: ".github/hooks",
    usersFolder: copilotFolder,
    marker: "COPILOT_CLI",
    runsOthersHooks: true,
    // The CLI sets this variable for hooks alone, so an agent that was started from its shell is not taken for it.
    hasSent: (payload) =>
      payload.timestamp !== undefined && (Boolean(variables().COPILOT_PROJECT_DIR) || isFromEditor(payload)),
    hooks: once(async () => (await import("./copilot/hooks.ts")).hooks),
    layout: async () => (await import("./copilot/layout.ts")).layout,
    transcripts: async () => (await import("./copilot/transcripts.ts")).transcriptsIn(copilotFolder()),
  }),
  withPlugin({
    name: "opencode",
    title: "opencode",
    folder: ".opencode",
    // From this release, a plugin is told when its sessions end. Version 2 has plugins of another kind.
    program: { name: "opencode", oldest: "1.15.11", tooNew: "2.0.0" },
    usersFolder: () => join(atHome(".config", "XDG_CONFIG_HOME")(), "opencode"),
    marker: "OPENCODE",
    hasSent: ({ hook_event_name }) => hook_event_name === "tool.execute.before",
    hooks: once(async () => (await import("./opencode/hooks.ts")).hooks),
    layout: async () => (await import("./opencode/layout.ts")).layout,
    transcripts: async () => (await import("./opencode/transcripts.ts")).transcripts,
  }),
  withPlugin({
    name: "pi",
    title: "pi",
    folder: ".pi",
    // From this release, an extension can declare an MCP server.
    program: { name: "pi", oldest: "0.99.0" },
    usersFolder: piFolder,
    marker: "PI_CODING_AGENT",
    hasSent: ({ hook_event_name }) => hook_event_name === "tool_call",
    hooks: once(async () => (await import("./pi/hooks.ts")).hooks),
    layout: async () => (await import("./pi/layout.ts")).layout,
    transcripts: async () => (await import("./pi/transcripts.ts")).transcriptsIn(piFolder()),
  }),
];

export const harnessNamed = (name = DEFAULT_HARNESS.name): Harness | undefined =>
  HARNESSES.find((harness) => harness.name === name);

/** For a payload that came with no harness's name. */
export const senderOf = (payload: Fields): Harness =>
  HARNESSES.findLast((harness) => harness.hasSent(payload)) ?? DEFAULT_HARNESS;
