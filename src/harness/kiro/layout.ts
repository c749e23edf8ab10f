import type { Layout } from "../layout.ts";
import { subagents } from "./subagents.ts";

const V2_NAMES: Record<string, string> = {
  SessionStart: "agentSpawn",
  UserPromptSubmit: "userPromptSubmit",
  PreToolUse: "preToolUse",
  PostToolUse: "postToolUse",
  Stop: "stop",
};

export const layout: Layout = {
  events: {
    "session-start": "SessionStart",
    prompt: "UserPromptSubmit",
    "before-tool": "PreToolUse",
    "after-edit": "PostToolUse",
    "after-shell": "PostToolUse",
    "shell-failed": "PostToolUse",
    "turn-end": "Stop",
  },
  hooksFile: "hooks/rutter.json",
  version: "v1",
  // An agent's file keeps the format that it has.
  hook(trigger, command, timeout, file, { agent, format = "object" }) {
    const existing = file.get(["hooks"]);
    return agent && (existing ? !Array.isArray(existing) : format === "object")
      ? [["hooks", V2_NAMES[trigger] as string], { command, timeout_ms: timeout * 1000 }]
      : [["hooks"], { name: `rutter-${trigger}`, trigger, action: { type: "command", command }, timeout }];
  },
  serverFile: "settings/mcp.json",
  approvals: { path: ["mcpServers", "rutter", "autoApprove"], prefix: "" },
  subagents,
  notes: ({ agent }) => [
    `This wiring follows Kiro's documents, and has not been run in it.${agent ? "" : " Before V3, Kiro reads hooks only from an agent's file: name yours with --agent."}`,
  ],
  sample: (_event, probe) => ({ prompt: probe, tool_name: "execute_bash", tool_input: { command: probe } }),
};
