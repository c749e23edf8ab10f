import { resolve } from "node:path";
import { fs, statOf } from "../../core/shell/disk.ts";
import { type Adapter, asJson, type Fields, fieldsIn, shellEnding, textIn } from "../adapted/adapter.ts";
import { callsIn } from "./patch.ts";

/** The one form that Codex applies itself. With anything after the patch, it is a command like any other. */
const PATCH_IN_SHELL =
  /^\s*(?:cd +(?:'([^']+)'|"([^"$`]+)"|([\w./-]+)) *&& *)?apply_patch +<< *['"]?\w+['"]? *\n\s*\*\*\* Begin Patch\n(?:(?!\n\*\*\* End Patch)[\s\S])*\n\*\*\* End Patch\s+\w+\s*$/;

const TRANSCRIPT_TAIL = 8 * 1024 * 1024;

/** The payload lacks it. The transcript's format is Codex's own affair, so whatever else is found there is no code. */
function exitCodeOf({ transcript_path, tool_use_id }: Fields): number | undefined {
  const stats = statOf(textIn(transcript_path));
  if (!stats?.isFile()) return undefined;
  const tail = Buffer.allocUnsafe(Math.min(stats.size, TRANSCRIPT_TAIL));
  const file = fs().openSync(textIn(transcript_path), "r");
  fs().readSync(file, tail, 0, tail.length, stats.size - tail.length);
  fs().closeSync(file);
  const id = JSON.stringify(tool_use_id) ?? "\0";
  for (let at = tail.lastIndexOf(id); at > 0; at = tail.lastIndexOf(id, at - 1)) {
    const end = tail.indexOf("\n", at);
    const line = fieldsIn(tail.toString("utf8", tail.lastIndexOf("\n", at) + 1, end < 0 ? undefined : end));
    const item = Object(Object(line.payload).item);
    if (item.id === tool_use_id && typeof item.exit_code === "number") return item.exit_code;
  }
  return undefined;
}

export const adapter: Adapter = {
  toCommon(payload) {
    const { hook_event_name: event, tool_name: tool, tool_use_id: id } = payload;
    const common = { ...payload, prompt_id: payload.turn_id };
    const command = textIn(fieldsIn(payload.tool_input).command);
    const response = textIn(payload.tool_response);
    const [isPatch, ...folders] = (tool === "Bash" && PATCH_IN_SHELL.exec(command)) || [];
    const calls = tool === "apply_patch" || isPatch ? callsIn(command) : [];
    if (calls.length > 0) {
      if (event === "PostToolUse" && !response.includes("Success.")) return [];
      const cwd = resolve(textIn(payload.cwd), folders.find(Boolean) ?? ".");
      return calls.map((call, at) => ({ ...common, cwd, tool_response: {}, ...call, tool_use_id: `${id}/${at}` }));
    }
    return [
      event === "PostToolUse" && tool === "Bash"
        ? { ...common, ...shellEnding(exitCodeOf(payload), response) }
        : common,
    ];
  },

  // The install lifts its cap.
  roomAt: (event) => (event === "before-compact" || event === "session-end" || event.endsWith("-end") ? 0 : 10_000),

  // An output with any key that it does not expect is dropped whole.
  write(event, { context, notice, stop }, { hook_event_name: hookEventName }) {
    if (event === "before-compact" || event === "session-end") return {};
    if (event === "turn-end" || event === "subagent-end")
      return asJson({ systemMessage: notice, decision: stop && "block", reason: stop?.reason });
    const specific = {
      hookEventName,
      permissionDecision: stop?.decision,
      permissionDecisionReason: stop?.reason,
      additionalContext: context,
    };
    return asJson({ systemMessage: notice, hookSpecificOutput: context || stop ? specific : undefined });
  },
};
