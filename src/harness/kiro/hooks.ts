// Built from Kiro's documents and from reports of what it sends, for both V2's names and V3's.

import { parentPid, variables } from "../../core/base/environment.ts";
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
  fieldsIn,
  folderAt,
  promptOf,
  reader,
  readUse,
  replacement,
  searchUse,
  sessionStartOf,
  shellEnding,
  shellUse,
  TOOL_PREFIX,
  textIn,
  writeUse,
} from "../payload.ts";

function useOf(tool: string, input: Fields): ToolUse {
  const path = input.path ?? input.file_path ?? input.targetFile;
  const [from, to] = [input.old_str ?? input.oldStr, input.new_str ?? input.newStr];
  const content = input.file_text ?? input.text ?? input.content;
  switch (tool) {
    case "execute_bash":
    case "shell":
      return shellUse(input.command, input.run_in_background);
    case "control_bash_process":
      return textIn(input.command) ? shellUse(input.command, true) : [tool];
    case "fs_read":
    case "read":
    case "read_file":
    case "read_files":
    case "read_code": {
      const batch = Array.isArray(input.operations) ? input.operations.map((one) => Object(one).path) : input.paths;
      return readUse("Read", ...(Array.isArray(batch) ? batch : [path]));
    }
    case "grep":
    case "grep_search": {
      const [pattern, glob] = [input.query ?? input.pattern, input.includePattern ?? input.include];
      return searchUse(path, glob, { pattern }, (input.caseSensitive ?? input.case_sensitive) !== true);
    }
    // The other files in which it renames are not known beforehand.
    case "semantic_rename":
      return writeUse("Edit", path, undefined);
    case "smart_relocate":
      return ["Bash", { kind: "move", path: textIn(input.sourcePath), to: textIn(input.destinationPath) }];
    case "fs_append":
      return writeUse("Edit", path, [replacement("", content)]);
    case "fs_write":
    case "write":
    case "str_replace":
      return to === undefined
        ? writeUse("Write", path, typeof content === "string" ? content : undefined)
        : writeUse("Edit", path, [replacement(from, to, input.replace_all)]);
    case "delete_file":
      return ["Bash", { kind: "delete", path: textIn(path) }];
    default:
      return otherUse(tool.replace(/^(?:@rutter\/|mcp_rutter_)/, TOOL_PREFIX), input);
  }
}

function endingOf(response: unknown): ShellEnding {
  const result = fieldsIn(Object(fieldsIn(response).result)[0] ?? response);
  const text =
    typeof response === "string" && !result.stdout ? response : `${textIn(result.stdout)}\n${textIn(result.stderr)}`;
  const code = result.exit_status ?? result.exitCode ?? /^Exit Code: (\d+)\s*$(?![\s\S])/m.exec(text)?.[1];
  return shellEnding(/^\d+$/.test(String(code)) ? Number(code) : undefined, text);
}

function toolEvent(payload: Fields, isBefore: boolean): Details | undefined {
  const input = fieldsIn(payload.tool_input);
  const call = callOf(useOf(textIn(payload.tool_name), input), input);
  const shell = shellActionOf(call);
  const ending = (): ShellEnding =>
    shell?.inBackground ? { ...shellEnding(undefined, ""), isRunning: true } : endingOf(payload.tool_response);
  const details = isBefore ? { kind: "before-tool" as const, call } : afterTool(call, ending);
  return details && { ...details, ...(shell && { cwd: folderAt(payload.cwd, input.cwd) }) };
}

function detailsOf(payload: Fields): Details | undefined {
  const name = textIn(payload.hook_event_name).toLowerCase();
  switch (name) {
    case "pretooluse":
    case "posttooluse":
      return toolEvent(payload, name === "pretooluse");
    case "agentspawn":
    case "sessionstart":
      return sessionStartOf(payload.source);
    case "userpromptsubmit":
      return promptOf(textIn(payload.prompt));
    case "stop":
      return { kind: "turn-end", wasHeld: payload.stop_hook_active === true };
    case "sessionend":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    // V2 may name no session, and one agent has one process.
    actor: actorOf("kiro", payload.session_id ?? variables().KIRO_SESSION_ID ?? String(parentPid())),
  })),
  launchDirs: (payload) => [cwdOf(payload)],
  capacityAt: (kind) => ({ room: kind === "session-start" || kind === "prompt" ? 2900 : 0, canAsk: false }),
  write({ kind }, { context, stop }) {
    if (kind === "turn-end") return asJson({ decision: stop && "block", reason: stop?.reason });
    return stop ? { refusal: stop.reason } : { stdout: context };
  },
};
