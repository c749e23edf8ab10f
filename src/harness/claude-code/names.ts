import type { EventKind } from "../../operation/events.ts";

export const EVENT_NAMES: Record<EventKind, string> = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
  "after-edit": "PostToolUse",
};

export const TOOL_PREFIX = "mcp__rutter__";
export const EDIT_TOOLS = ["Edit", "MultiEdit", "Write", "NotebookEdit"];
/** Those whose calls a guard can judge. Other tools start no process. */
export const JUDGED_TOOLS = ["Bash", "Monitor", "Read", "Grep", "WebFetch", ...EDIT_TOOLS];
