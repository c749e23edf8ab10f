import type { EventKind, ToolKind } from "../../core/call/event.ts";

/** Two of them are one event to Claude Code, and the tool tells them apart. */
export const EVENT_NAMES: Record<EventKind, string> = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
  "after-edit": "PostToolUse",
  "after-shell": "PostToolUse",
  "shell-failed": "PostToolUseFailure",
  "turn-end": "Stop",
  "subagent-end": "SubagentStop",
  "before-compact": "PreCompact",
  "session-end": "SessionEnd",
};

/** Tools that no component asks for start no process. */
export const TOOLS: Record<ToolKind, string[]> = {
  shell: ["Bash", "Monitor"],
  read: ["Read", "Grep"],
  fetch: ["WebFetch"],
  write: ["Edit", "MultiEdit", "Write", "NotebookEdit"],
  delegate: ["Agent", "Task"],
  other: [".*"],
};
