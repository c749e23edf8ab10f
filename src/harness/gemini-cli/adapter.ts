import { resolve } from "node:path";
import { type Adapter, asJson, callIdFor, type Fields, fieldsIn, shellEnding, textIn } from "../adapted/adapter.ts";

const EVENTS = new Map([
  ["SessionStart", "SessionStart"],
  ["BeforeAgent", "UserPromptSubmit"],
  ["BeforeTool", "PreToolUse"],
  ["AfterTool", "PostToolUse"],
  ["AfterAgent", "Stop"],
  ["SessionEnd", "SessionEnd"],
]);

function callOf({ tool_name, tool_input, mcp_context, cwd }: Fields): Fields {
  const input = fieldsIn(tool_input);
  const server = fieldsIn(mcp_context);
  const as = (name: string, more: Fields = {}): Fields => ({
    tool_name: name,
    tool_input: { ...input, ...more },
    tool_use_id: callIdFor(textIn(server.tool_name ?? tool_name), input),
  });
  switch (tool_name) {
    case "run_shell_command":
      return {
        ...as("Bash", { run_in_background: input.is_background }),
        cwd: resolve(textIn(cwd), textIn(input.dir_path)),
      };
    case "read_file":
      return as("Read");
    case "write_file":
      return as("Write");
    case "replace":
      return as("Edit", { replace_all: input.allow_multiple });
    case "grep_search":
      return as("Grep", {
        path: input.dir_path,
        glob: input.include_pattern,
        output_mode: input.names_only ? "" : "content",
      });
    case "web_fetch":
      return as("WebFetch", { url: input.url ?? /https?:\/\/\S+/.exec(textIn(input.prompt))?.[0] });
    default:
      return as(server.server_name ? `mcp__${server.server_name}__${server.tool_name}` : textIn(tool_name));
  }
}

function endingOf({ tool_name, tool_response }: Fields): Fields {
  const { llmContent, error } = fieldsIn(tool_response);
  const text = textIn(llmContent);
  if (tool_name !== "run_shell_command")
    return error
      ? { tool_name: "failed" }
      : { tool_response: { type: text.startsWith("Successfully created") ? "create" : "update" } };
  // Only its own closing lines count, since the command may print the like.
  const [whole, output = "", code = "0", signal] =
    /^(?:<untrusted_context>\n)?Output: ([\s\S]*?)(?:\nExit Code: (\d+))?(\nSignal: .*)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+\s*(?:<\/untrusted_context>)?\s*$/.exec(
      text,
    ) ?? [];
  return shellEnding(whole && !signal ? Number(code) : undefined, whole ? output : text);
}

export const adapter: Adapter = {
  toCommon(payload) {
    const event = EVENTS.get(textIn(payload.hook_event_name));
    if (!event) return [];
    const common = { ...payload, hook_event_name: event };
    if (event === "PreToolUse") return [{ ...common, ...callOf(payload) }];
    if (event === "PostToolUse") return [{ ...common, ...callOf(payload), ...endingOf(payload) }];
    // With no terminal, the session's opening text comes as the start of the first prompt.
    return [{ ...common, prompt: textIn(payload.prompt).replace(/^<hook_context>[\s\S]*?<\/hook_context>\s*/, "") }];
  },

  roomAt: (event) => (event === "before-tool" || event.endsWith("-end") ? 0 : 10_000),

  write: (_event, { context, notice, stop }, { hook_event_name: hookEventName }) =>
    asJson({
      systemMessage: notice,
      decision: stop && "deny",
      reason: stop?.reason,
      hookSpecificOutput: context && { hookEventName, additionalContext: context },
    }),
};
