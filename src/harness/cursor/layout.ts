import type { Layout } from "../layout.ts";
import { document } from "../shipped.ts";

export const layout: Layout = {
  events: {
    "session-start": "sessionStart",
    prompt: "beforeSubmitPrompt",
    "before-tool": "preToolUse",
    "after-edit": "postToolUse",
    "after-shell": "postToolUse",
    "shell-failed": "postToolUseFailure",
    "turn-end": "stop",
    "before-compact": "preCompact",
    "session-end": "sessionEnd",
  },
  hooksFile: "hooks.json",
  version: 1,
  hook: (event, command, timeout) => [["hooks", event], { command, timeout }],
  serverFile: "mcp.json",
  // Cursor fills it in. It starts servers in a folder of its own.
  serverArgs: ["--project", ["$", "{workspaceFolder}"].join("")],
  // A subagent has all of its parent's tools.
  subagents: {
    file: (name) => `agents/${name}.md`,
    text: ({ name, description, instructions }, model = "inherit") =>
      document({ name, description, model }, instructions),
  },
  sharesServers: true,
  notes: () => [
    "Cursor runs a project's hooks only in a trusted workspace. This wiring follows its documents, and has not been run in it.",
  ],
  sample: (_event, probe) => ({ prompt: probe, tool_name: "Shell", tool_input: { command: probe } }),
};
