// Built from Cursor's documents.
import {
  type Adapter,
  asJson,
  asShell,
  callIdFor,
  type Fields,
  fieldsIn,
  shellEnding,
  textIn,
} from "../adapted/adapter.ts";

const EVENTS = new Map([
  ["sessionStart", "SessionStart"],
  ["beforeSubmitPrompt", "UserPromptSubmit"],
  ["preToolUse", "PreToolUse"],
  ["postToolUse", "PostToolUse"],
  ["postToolUseFailure", "PostToolUseFailure"],
  ["preCompact", "PreCompact"],
  ["stop", "Stop"],
  ["sessionEnd", "SessionEnd"],
]);

/** It does not say which server a tool is of. */
const RUTTER_TOOL = /^MCP:((?:memory|knowledge|claim|check|task|control|loop)_\w+|report|preflight|receipt)$/;

function callOf(tool: string, input: Fields): Fields {
  const file_path = input.file_path ?? input.path;
  const [, own] = RUTTER_TOOL.exec(tool) ?? [];
  if (own) return { tool_name: `mcp__rutter__${own}`, tool_input: input, tool_use_id: callIdFor(own, input) };
  if (tool === "Delete") return asShell("rm", "--", textIn(file_path));
  if (tool === "Shell")
    return {
      tool_name: "Bash",
      tool_input: input,
      ...(textIn(input.working_directory) && { cwd: input.working_directory }),
    };
  return {
    tool_name: tool.replace(/^MCP:/, "mcp__other__"),
    tool_input: { ...input, file_path, content: input.content ?? input.contents },
  };
}

function endingOf({ hook_event_name, tool_output, error_message, failure_type, is_interrupt }: Fields): Fields {
  if (hook_event_name === "postToolUseFailure")
    return shellEnding(is_interrupt || (failure_type ?? "error") !== "error" ? undefined : 1, textIn(error_message));
  const { exitCode, stdout, stderr, output } = fieldsIn(tool_output);
  return shellEnding(
    typeof exitCode === "number" ? exitCode : undefined,
    [stdout ?? output, stderr].map(textIn).join("\n"),
  );
}

export const adapter: Adapter = {
  toCommon(payload) {
    const event = EVENTS.get(textIn(payload.hook_event_name));
    if (!event || (event === "Stop" && (payload.status ?? "completed") !== "completed")) return [];
    const common = {
      ...payload,
      hook_event_name: event,
      session_id: payload.conversation_id ?? payload.session_id,
      prompt_id: payload.generation_id,
      cwd: textIn(payload.cwd) || Object(payload.workspace_roots)[0],
      stop_hook_active: Number(payload.loop_count) > 0,
      duration_ms: payload.duration,
    };
    if (!event.includes("ToolUse")) return [common];
    const call = callOf(textIn(payload.tool_name), fieldsIn(payload.tool_input));
    return [{ ...common, ...call, ...(event !== "PreToolUse" && call.tool_name === "Bash" && endingOf(payload)) }];
  },

  roomAt: (event) => (event === "before-tool" || event === "before-compact" || event.endsWith("-end") ? 0 : 10_000),

  // Never `allow`, which could skip the person's own prompt. Only invalid JSON would block.
  write(event, { context, stop }) {
    if (event === "turn-end") return asJson({ followup_message: stop?.reason });
    if (event === "before-tool")
      return stop
        ? asJson({ permission: "deny", user_message: stop.reason, agent_message: stop.reason })
        : { stdout: "{}" };
    return asJson({ continue: event === "prompt" || undefined, additional_context: context });
  },
};
