import { variables } from "../../core/base/environment.ts";
import { readOwn } from "../../core/base/files.ts";
import type { EventDetails, ShellEnding, ToolCall } from "../../core/call/event.ts";
import { EVENT_NAMES } from "../claude-code/names.ts";
import { sessionEventOf } from "../claude-code/session-events.ts";
import type { HookFormat } from "../harness.ts";
import { addedBy } from "../patch.ts";
import type { Fields } from "../payload.ts";
import { actorOf, afterTool, asJson, cwdOf, fieldsIn, isAnEnd, reader, shellEnding, textIn } from "../payload.ts";
import { isFromEditor } from "./sender.ts";
import { callIn } from "./tools.ts";

/** It takes 10 KB, and a character may be several bytes. */
const CONTEXT_LIMIT = 9000;

/** Only its own last line counts, since the command may print the like. A command without that line is still running. */
export function endingOf(text: string): ShellEnding {
  const closing = /\n?<(?:shellId: [^\n>]* completed|exited) with exit code (\d+)>\s*$/.exec(text);
  return closing
    ? shellEnding(Number(closing[1]), text.slice(0, closing.index))
    : { ...shellEnding(undefined, text), isRunning: true };
}

/** Of a long output the result holds only the start, and a failure's cause is mostly at the end. */
function withWholeOutput(ending: ShellEnding): ShellEnding {
  const [, path] = /^Output too large.*? Saved to: (\/.*-copilot-tool-output-[\w-]+\.txt)\n/.exec(ending.output) ?? [];
  return { ...ending, output: (path && readOwn(path)) || ending.output };
}

/** VS Code names an exit code only when it is not 0, and also names none when it does not know it. */
function editorsEnding(text: string): ShellEnding {
  return shellEnding(Number(/Command exited with code (\d+)\s*$/.exec(text)?.[1]) || undefined, text);
}

function afterCall(call: ToolCall, payload: Fields): EventDetails | undefined {
  const text = textIn(fieldsIn(payload.tool_result).text_result_for_llm ?? payload.tool_response);
  const ending = (): ShellEnding => (isFromEditor(payload) ? editorsEnding(text) : withWholeOutput(endingOf(text)));
  // Its tool that writes a whole file refuses one that exists.
  return afterTool(call, ending, addedBy(call));
}

function detailsOf(payload: Fields): EventDetails | undefined {
  const wasHeld = payload.stop_hook_active === true;
  // The CLI leaves the name out of this one event.
  const name = payload.hook_event_name ?? (payload.agentName && "SubagentStart");
  switch (name) {
    case "PreToolUse":
      return { kind: "before-tool", call: callIn(payload) };
    case "PostToolUse":
      return afterCall(callIn(payload), payload);
    case "Stop":
      // A subagent's end fires both events.
      return payload.agent_id ? undefined : { kind: "turn-end", wasHeld };
    case "SubagentStop":
      return { kind: "subagent-end", wasHeld };
    default:
      return sessionEventOf(name, payload);
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    // Within a subagent, the session's id is the subagent's own.
    actor: actorOf("copilot", payload.parent_agent_id ?? payload.session_id, payload.agent_id),
    agent: textIn(payload.agent_type) || "main",
  })),
  launchDirs: (payload) => [variables().COPILOT_PROJECT_DIR || cwdOf(payload)],
  capacityAt: (kind) => ({ room: isAnEnd(kind) ? 0 : CONTEXT_LIMIT, canAsk: true }),
  write({ kind }, { context, notice, stop }, payload) {
    const answer = isAnEnd(kind)
      ? { decision: stop && "block", reason: stop?.reason }
      : { permissionDecision: stop?.decision, permissionDecisionReason: stop?.reason, additionalContext: context };
    if (!isFromEditor(payload)) return asJson(answer);
    const hookEventName = EVENT_NAMES[kind === "shell-failed" ? "after-shell" : kind];
    return asJson({
      systemMessage: notice,
      hookSpecificOutput: context || stop ? { hookEventName, ...answer } : undefined,
    });
  },
};
