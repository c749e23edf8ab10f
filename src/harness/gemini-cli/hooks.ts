import type { ShellEnding } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import type { Details, Fields, ToolUse } from "../payload.ts";
import {
  actorOf,
  afterTool,
  asJson,
  callOf,
  cwdOf,
  fetchUse,
  fieldsIn,
  folderAt,
  isAnEnd,
  pathsOf,
  promptOf,
  reader,
  readUse,
  replacement,
  searchUse,
  sessionStartOf,
  shellEnding,
  shellUse,
  textIn,
  writeUse,
} from "../payload.ts";

function useOf({ tool_name, mcp_context }: Fields, input: Fields): ToolUse {
  const server = fieldsIn(mcp_context);
  switch (tool_name) {
    case "run_shell_command":
      return shellUse(input.command, input.is_background);
    case "read_file":
      return readUse("Read", input.file_path);
    case "write_file":
      return writeUse("Write", input.file_path, textIn(input.content));
    case "replace":
      return writeUse("Edit", input.file_path, [replacement(input.old_string, input.new_string, input.allow_multiple)]);
    case "grep_search":
      return input.names_only
        ? ["Grep"]
        : searchUse(input.dir_path, input.include_pattern, input, input.case_sensitive !== true);
    case "web_fetch":
      return fetchUse(input.url ?? /https?:\/\/\S+/.exec(textIn(input.prompt))?.[0]);
    default:
      return otherUse(
        server.server_name ? `mcp__${server.server_name}__${server.tool_name}` : textIn(tool_name),
        input,
      );
  }
}

/** Only its own closing lines count, since the command may print the like. */
export function endingOf(text: string): ShellEnding {
  const [whole, output = "", code = "0", signal] =
    /^(?:<untrusted_context>\n)?Output: ([\s\S]*?)(?:\nExit Code: (\d+))?(\nSignal: .*)?(?:\nBackground PIDs: .*)?\nProcess Group PGID: \d+\s*(?:<\/untrusted_context>)?\s*$/.exec(
      text,
    ) ?? [];
  return shellEnding(whole && !signal ? Number(code) : undefined, whole ? output : text);
}

function toolEvent(payload: Fields): Details | undefined {
  const input = fieldsIn(payload.tool_input);
  const call = callOf(useOf(payload, input), input);
  const shell = shellActionOf(call);
  const place = shell && { cwd: folderAt(payload.cwd, input.dir_path) };
  if (payload.hook_event_name === "BeforeTool") return { kind: "before-tool", call, ...place };
  const { llmContent, error } = fieldsIn(payload.tool_response);
  const text = textIn(llmContent);
  const ending = (): ShellEnding =>
    shell?.inBackground ? { ...shellEnding(undefined, text), isRunning: true } : endingOf(text);
  const details =
    error && !shell ? undefined : afterTool(call, ending, text.startsWith("Successfully created") ? pathsOf(call) : []);
  return details && { ...details, ...place };
}

function detailsOf(payload: Fields): Details | undefined {
  switch (payload.hook_event_name) {
    case "BeforeTool":
    case "AfterTool":
      return toolEvent(payload);
    case "SessionStart":
      return sessionStartOf(payload.source);
    case "BeforeAgent":
      // With no terminal, the session's opening text comes as the start of the first prompt.
      return promptOf(textIn(payload.prompt).replace(/^<hook_context>[\s\S]*?<\/hook_context>\s*/, ""));
    case "AfterAgent":
      return { kind: "turn-end", wasHeld: payload.stop_hook_active === true };
    case "SessionEnd":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({ actor: actorOf("gemini-cli", payload.session_id) })),
  launchDirs: (payload) => [cwdOf(payload)],
  capacityAt: (kind) => ({ room: kind === "before-tool" || isAnEnd(kind) ? 0 : 10_000, canAsk: false }),
  write: ({ kind }, { context, notice, stop }) =>
    asJson({
      systemMessage: notice,
      decision: stop && "deny",
      reason: stop?.reason,
      hookSpecificOutput: context && {
        hookEventName: kind === "session-start" ? "SessionStart" : kind === "prompt" ? "BeforeAgent" : "AfterTool",
        additionalContext: context,
      },
    }),
};
