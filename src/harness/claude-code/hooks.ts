import * as v from "valibot";
import type { Glance, HookEvent, Outcome } from "../../core/operation/events.ts";
import type { HookFormat } from "../harness.ts";
import { CONSOLIDATOR, EVENT_NAMES } from "./names.ts";
import { glance } from "./tool-call.ts";

// Past this, the model gets a preview and a file path in place of the text.
const CONTEXT_LIMIT = 10_000;

/** How the prompts begin that Claude Code itself submits: finished tasks, other agents, hooks and timers. Elsewhere a held turn comes back as a prompt. */
const UNTYPED_PROMPT =
  /^\s*(?:<(?:[a-z]+-)*(?:notification|message|reminder|stdout|stderr|caveat)[\s>]|<(?:channel|tick)[\s>]|<<autonomous-loop|Stop hook feedback:|Rutter(?::| \())/;

const Text = v.nullish(v.string());
const Payload = v.object({
  hook_event_name: v.string(),
  session_id: Text,
  agent_id: Text,
  agent_type: Text,
  prompt_id: Text,
  cwd: Text,
  scratchpad_dir: Text,
  source: Text,
  prompt: Text,
  tool_name: Text,
  tool_use_id: Text,
  tool_input: v.optional(v.unknown()),
  error: v.optional(v.unknown()),
  is_interrupt: v.optional(v.unknown()),
  tool_response: v.optional(v.unknown()),
  background_tasks: v.optional(v.unknown()),
  stop_hook_active: v.optional(v.unknown()),
});
type Payload = v.InferOutput<typeof Payload>;

/** The span of each hunk's added lines, without the unchanged ones around them. */
function changedLines(response: unknown): [number, number][] {
  const Hunks = v.fallback(v.array(v.object({ newStart: v.number(), lines: v.array(v.string()) })), []);
  return v.parse(Hunks, Object(response).structuredPatch).map(({ newStart, lines }) => {
    const kept = lines.filter((line) => !line.startsWith("-"));
    const first = lines.findIndex((line) => !line.startsWith(" "));
    return [
      newStart + first,
      newStart +
        Math.max(
          first,
          kept.findLastIndex((line) => line.startsWith("+")),
        ),
    ];
  });
}

const CAUSES = new Map([
  ["resume", "resumed"],
  ["clear", "cleared"],
  ["compact", "compacted"],
] as [string, "resumed" | "cleared" | "compacted"][]);

function eventOf(
  payload: Payload,
  { event: kind, action, cwd, scratchDirs, tool, callId, isRutterTool, durationMs }: Glance,
): HookEvent | undefined {
  const place = { cwd, scratchDirs, tool, callId };
  const response = Object(payload.tool_response);
  const turn = payload.prompt_id ?? "";
  const command = action?.kind === "shell" ? action.command : "";
  switch (kind) {
    case "before-tool":
      return { kind, isRutterTool, action, turn, ...place };
    case "after-edit": {
      const path = action?.kind === "write" ? action.path : "";
      return { kind, path, created: response.type === "create", lines: changedLines(response), turn, ...place };
    }
    case "after-shell": {
      // A search that finds nothing, or a diff that finds something, exits 1 and is reported as a success.
      const goesOn = Object(payload.tool_input).run_in_background || response.backgroundTaskId || response.interrupted;
      return {
        kind,
        command,
        durationMs,
        exitCode: response.exitMeaning || response.returnCodeInterpretation ? 1 : 0,
        output: `${response.stdout ?? ""}\n${response.stderr ?? ""}`,
        hasEnded: payload.tool_name === "Bash" && !goesOn,
        ...place,
      };
    }
    case "shell-failed": {
      const error = typeof payload.error === "string" && payload.is_interrupt !== true ? payload.error : undefined;
      return {
        kind,
        command,
        durationMs,
        exitCode: Number(/^Exit code (\d+)/.exec(error ?? "")?.[1]) || undefined,
        error,
        ...place,
      };
    }
    case "turn-end":
    case "subagent-end":
      // A compaction ends as a subagent of no type.
      if (kind === "subagent-end" && !payload.agent_type) return undefined;
      return {
        kind,
        cwd,
        wasHeld: payload.stop_hook_active === true,
        hasBackgroundWork: Object(payload.background_tasks).length > 0,
      };
    case "session-start":
      return { kind, cause: CAUSES.get(payload.source ?? "") ?? "new" };
    case "subagent-start":
      // The consolidator has instructions of its own, which the write policy would only muddle.
      return payload.agent_type === CONSOLIDATOR ? undefined : { kind, agentType: payload.agent_type ?? "", turn };
    case "prompt": {
      const text = payload.prompt ?? "";
      return { kind, text, typedByPerson: text !== "" && !payload.agent_id && !UNTYPED_PROMPT.test(text) };
    }
    default:
      return kind && { kind };
  }
}

export const read: HookFormat["read"] = (raw) => {
  const payload = v.parse(Payload, raw);
  const glanced = glance(raw);
  const event = eventOf(payload, glanced);
  return (
    event && { event: { cwd: glanced.cwd, ...event }, actor: glanced.actor, agent: glanced.agent, model: glanced.model }
  );
};

export function write(event: HookEvent, { context, notice, stop }: Outcome): string {
  if (!context && !notice && !stop) return "";
  if (event.kind === "turn-end" || event.kind === "subagent-end")
    return JSON.stringify({
      systemMessage: notice,
      decision: stop && "block",
      reason: stop?.reason.slice(0, CONTEXT_LIMIT),
    });
  const specific = {
    hookEventName: EVENT_NAMES[event.kind],
    permissionDecision: stop?.decision,
    permissionDecisionReason: stop?.reason.slice(0, CONTEXT_LIMIT),
    additionalContext: context?.slice(0, CONTEXT_LIMIT),
  };
  return JSON.stringify({ systemMessage: notice, hookSpecificOutput: context || stop ? specific : undefined });
}
