// The events around a session that Codex and Copilot report just as Claude Code does.

import type { EventDetails } from "../../core/call/event.ts";
import { type Fields, promptOf, sessionStartOf, subagentStartOf, textIn } from "../payload.ts";

export function sessionEventOf(name: unknown, payload: Fields): EventDetails | undefined {
  switch (name) {
    case "SessionStart":
      return sessionStartOf(payload.source);
    case "SubagentStart":
      return subagentStartOf(payload.agent_type);
    case "UserPromptSubmit":
      return promptOf(textIn(payload.prompt), Boolean(payload.agent_id));
    case "PreCompact":
      return { kind: "before-compact" };
    case "SessionEnd":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}
