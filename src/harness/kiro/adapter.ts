// Built from Kiro's documents, for both V2's names and V3's.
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

const EVENTS = ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];

function callsOf(tool: string, input: Fields): Fields[] {
  const as = (tool_name: string, tool_input: Fields): Fields[] => [{ tool_name, tool_input }];
  const file_path = input.path ?? input.file_path ?? input.targetFile;
  const [from, to] = [input.old_str ?? input.oldStr, input.new_str ?? input.newStr];
  const content = input.file_text ?? input.text ?? input.content;
  const [, own] = /^(?:@rutter\/|mcp_rutter_)(.+)/.exec(tool) ?? [];
  if (own) return [{ tool_name: `mcp__rutter__${own}`, tool_input: input, tool_use_id: callIdFor(own, input) }];
  switch (tool) {
    case "execute_bash":
    case "shell":
      return as("Bash", input);
    case "fs_read":
    case "read":
    case "read_file":
      return (Array.isArray(input.operations) ? input.operations : [{ path: file_path }]).flatMap((one) =>
        as("Read", { file_path: Object(one).path }),
      );
    case "fs_append":
      return as("Edit", { file_path, old_string: "", new_string: content });
    case "fs_write":
    case "write":
    case "str_replace":
      return to === undefined
        ? as("Write", { file_path, content })
        : as("Edit", { file_path, old_string: from, new_string: to });
    case "delete_file":
      return [asShell("rm", "--", textIn(file_path))];
    default:
      return as(tool, input);
  }
}

function endingOf(response: unknown): Fields {
  const result = fieldsIn(Object(fieldsIn(response).result)[0] ?? response);
  const text =
    typeof response === "string" && !result.stdout ? response : `${textIn(result.stdout)}\n${textIn(result.stderr)}`;
  const code = result.exit_status ?? result.exitCode ?? /^Exit Code: (\d+)\s*$(?![\s\S])/m.exec(text)?.[1];
  return shellEnding(/^\d+$/.test(String(code)) ? Number(code) : undefined, text);
}

export const adapter: Adapter = {
  toCommon(payload) {
    const named = textIn(payload.hook_event_name).toLowerCase().replace("agentspawn", "sessionstart");
    const event = EVENTS.find((name) => name.toLowerCase() === named);
    if (!event) return [];
    // V2 may name no session, and one agent has one process.
    const common = {
      ...payload,
      hook_event_name: event,
      session_id: payload.session_id ?? process.env.KIRO_SESSION_ID ?? String(process.ppid),
    };
    if (!event.endsWith("ToolUse")) return [common];
    const [tool, input] = [textIn(payload.tool_name), fieldsIn(payload.tool_input)];
    return callsOf(tool, input).map((call) => ({
      ...common,
      tool_use_id: callIdFor(tool, input),
      ...call,
      ...(event === "PostToolUse" && call.tool_name === "Bash" && endingOf(payload.tool_response)),
    }));
  },

  roomAt: (event) => (event === "session-start" || event === "prompt" ? 2900 : 0),

  write(event, { context, stop }) {
    if (event === "turn-end") return asJson({ decision: stop && "block", reason: stop?.reason });
    return stop ? { refusal: stop.reason } : { stdout: context };
  },
};
