import * as v from "valibot";
import type { EventKind, HookEvent, Outcome } from "../../operation/events.ts";
import type { HookFormat } from "../harness.ts";
import { actorOf } from "./actor.ts";

export const EVENT_NAMES: Record<EventKind, string> = {
  "session-start": "SessionStart",
  "subagent-start": "SubagentStart",
  prompt: "UserPromptSubmit",
  "before-tool": "PreToolUse",
};

export const TOOL_PREFIX = "mcp__rutter__";

// Past this, the model gets a preview and a file path in place of the text.
const CONTEXT_LIMIT = 10_000;

/** How the prompts begin that Claude Code itself submits: finished tasks, other agents, hooks and timers. */
const UNTYPED_PROMPT =
  /^\s*(?:<(?:[a-z]+-)*(?:notification|message|reminder|stdout|stderr|caveat)[\s>]|<(?:channel|tick)[\s>]|<<autonomous-loop|Stop hook feedback:)/;

const Name = v.nullish(v.pipe(v.string(), v.maxLength(256)));
const Payload = v.object({
  hook_event_name: v.string(),
  session_id: Name,
  agent_id: Name,
  source: Name,
  prompt: v.nullish(v.string()),
  tool_name: Name,
  tool_use_id: Name,
});

function eventOf(payload: v.InferOutput<typeof Payload>): HookEvent | undefined {
  switch (payload.hook_event_name) {
    case "SessionStart":
      return { kind: "session-start", forgot: payload.source === "compact" || payload.source === "clear" };
    case "SubagentStart":
      return { kind: "subagent-start" };
    case "UserPromptSubmit": {
      const text = payload.prompt ?? "";
      return { kind: "prompt", text, typedByPerson: text !== "" && !payload.agent_id && !UNTYPED_PROMPT.test(text) };
    }
    case "PreToolUse":
      return {
        kind: "before-tool",
        callId: payload.tool_use_id ?? undefined,
        isRutterTool: payload.tool_name?.startsWith(TOOL_PREFIX) ?? false,
      };
    default:
      return undefined;
  }
}

export const read: HookFormat["read"] = (raw) => {
  const payload = v.parse(Payload, raw);
  const event = eventOf(payload);
  // With no session there is nothing to tie marks to, so the event stands alone.
  return event && { event, actor: actorOf(payload.session_id || crypto.randomUUID(), payload.agent_id) };
};

export function write(event: HookEvent, { context, notice }: Outcome): string {
  if (!context && !notice) return "";
  const additionalContext = context?.slice(0, CONTEXT_LIMIT);
  return JSON.stringify({
    systemMessage: notice,
    hookSpecificOutput: context ? { hookEventName: EVENT_NAMES[event.kind], additionalContext } : undefined,
  });
}
