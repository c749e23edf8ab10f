// Built from Cursor's documents, and from reports of what it sends.

import type { ShellEnding } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import { isWithin } from "../../core/shell/paths.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import type { Details, Fields, ToolUse } from "../payload.ts";
import {
  actorOf,
  afterTool,
  asJson,
  callOf,
  delegateUse,
  fetchUse,
  fieldsIn,
  folderAt,
  isAnEnd,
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
import { OWN_TOOLS } from "./own-tools.ts";

const withServer = (tool: string): string =>
  tool.replace(/^MCP:(.*)/s, (_, name: string) => (OWN_TOOLS.includes(name) ? TOOL_PREFIX : "mcp__other__") + name);

function useOf(tool: string, input: Fields): ToolUse {
  const [path, content] = [input.file_path ?? input.path, input.content ?? input.contents];
  switch (tool) {
    case "Shell":
      return shellUse(input.command, input.run_in_background);
    case "Read":
      return readUse(tool, path);
    case "Write":
    case "Edit":
      return writeUse(
        tool,
        path,
        typeof content === "string" ? content : [replacement(input.old_string, input.new_string, input.replace_all)],
      );
    case "Delete":
      return ["Bash", { kind: "delete", path: textIn(path) }];
    case "Grep":
      // It prints lines unless it is told otherwise.
      return (input.output_mode ?? "content") === "content" ? searchUse(input.path, input.glob, input) : [tool];
    case "WebFetch":
      return fetchUse(input.url);
    case "Task":
      return delegateUse(tool, input.prompt, input.subagent_type);
    default:
      return otherUse(withServer(tool), input);
  }
}

function endingOf({ hook_event_name, tool_output, error_message, failure_type, is_interrupt }: Fields): ShellEnding {
  if (hook_event_name === "postToolUseFailure")
    return shellEnding(is_interrupt || (failure_type ?? "error") !== "error" ? undefined : 1, textIn(error_message));
  const { exitCode, stdout, stderr, output } = fieldsIn(tool_output);
  return shellEnding(
    typeof exitCode === "number" ? exitCode : undefined,
    [stdout ?? output, stderr].map(textIn).join("\n"),
  );
}

const rootsOf = ({ workspace_roots: roots }: Fields): string[] => (Array.isArray(roots) ? roots.map(textIn) : []);

const folderOf = (payload: Fields): string => textIn(payload.cwd) || rootsOf(payload)[0] || ".";

function toolEvent(payload: Fields): Details | undefined {
  const input = fieldsIn(payload.tool_input);
  const call = callOf(useOf(textIn(payload.tool_name), input), input, payload.tool_use_id, false);
  const place = shellActionOf(call) && { cwd: folderAt(folderOf(payload), input.working_directory) };
  if (payload.hook_event_name === "preToolUse") return { kind: "before-tool", call, ...place };
  if (payload.hook_event_name === "postToolUseFailure" && !place) return undefined;
  const details = afterTool(call, () => ({ ...endingOf(payload), durationMs: Number(payload.duration) || undefined }));
  return details && { ...details, ...place };
}

function detailsOf(payload: Fields): Details | undefined {
  switch (payload.hook_event_name) {
    case "preToolUse":
    case "postToolUse":
    case "postToolUseFailure":
      return toolEvent(payload);
    case "sessionStart":
      return sessionStartOf(payload.source);
    case "beforeSubmitPrompt":
      return promptOf(textIn(payload.prompt));
    case "stop":
      return (payload.status ?? "completed") === "completed"
        ? { kind: "turn-end", wasHeld: Number(payload.loop_count) > 0 }
        : undefined;
    case "preCompact":
      return { kind: "before-compact" };
    case "sessionEnd":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    actor: actorOf("cursor", payload.conversation_id ?? payload.session_id),
    model: textIn(payload.model) || undefined,
    turn: textIn(payload.generation_id),
    cwd: folderOf(payload),
  })),
  // A workspace may hold several projects.
  launchDirs: (payload) => [
    rootsOf(payload).find((root) => isWithin(folderOf(payload), root)) ?? rootsOf(payload)[0] ?? folderOf(payload),
  ],
  capacityAt: (kind) => ({ room: kind === "before-tool" || isAnEnd(kind) ? 0 : 10_000, canAsk: false }),
  // Never `allow`, which could skip the person's own prompt. Only invalid JSON would block.
  write({ kind }, { context, stop }) {
    if (kind === "turn-end") return asJson({ followup_message: stop?.reason });
    if (kind === "before-tool")
      return stop
        ? asJson({ permission: "deny", user_message: stop.reason, agent_message: stop.reason })
        : { stdout: "{}" };
    return asJson({ continue: kind === "prompt" || undefined, additional_context: context });
  },
};
