// Reads what the plugin relays: opencode's own names for its hooks and tools, and the session that each belongs to.

import type { ToolCall } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import { addedBy, readPatch } from "../patch.ts";
import type { Details, Fields, ToolUse } from "../payload.ts";
import {
  actorOf,
  afterTool,
  asJson,
  callOf,
  cwdOf,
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
  subagentStartOf,
  textIn,
  writeUse,
} from "../payload.ts";

/** A server's tool is SERVER_TOOL, and either name may hold an underscore. */
function withServer(tool: string, servers: unknown): string {
  const names = (Array.isArray(servers) ? servers : []).map((name) => textIn(name).replace(/[^\w-]/g, "_"));
  const [server] = names.filter((name) => tool.startsWith(`${name}_`)).sort((a, b) => b.length - a.length);
  return server ? `mcp__${server}__${tool.slice(server.length + 1)}` : tool;
}

function useOf({ tool, servers }: Fields, input: Fields): ToolUse {
  switch (tool) {
    case "bash":
      return shellUse(input.command, false);
    case "read":
      return readUse("Read", input.filePath);
    case "write":
      return writeUse("Write", input.filePath, textIn(input.content));
    case "edit":
    case "multiedit": {
      const edits = (Array.isArray(input.edits) ? input.edits : [input]).map(fieldsIn);
      const change = edits.map((edit) => replacement(edit.oldString, edit.newString, edit.replaceAll));
      // With nothing to replace, it writes the whole file.
      return writeUse("Edit", input.filePath, input.oldString === "" ? textIn(input.newString) : change);
    }
    case "grep":
      return searchUse(input.path, input.include, input);
    case "webfetch":
      return fetchUse(input.url);
    case "task":
      return delegateUse("Agent", input.prompt, input.subagent_type);
    default:
      return otherUse(withServer(textIn(tool), servers), input);
  }
}

function toolEvent(payload: Fields): Details | undefined {
  const { output, exit, exists } = payload;
  const input = fieldsIn(payload.args);
  const call: ToolCall = {
    ...callOf(useOf(payload, input), input, payload.callID, false),
    ...(payload.tool === "apply_patch" && readPatch(textIn(input.patchText))),
  };
  const place = shellActionOf(call) && { cwd: folderAt(payload.cwd, input.workdir) };
  if (payload.hook_event_name === "tool.execute.before") return { kind: "before-tool", call, ...place };
  const details = afterTool(
    call,
    () => shellEnding(typeof exit === "number" ? exit : undefined, textIn(output)),
    exists === true ? [] : addedBy(call),
  );
  return details && { ...details, ...place };
}

/** A subagent has a session of its own, below the one that the person began. */
const isSubagents = ({ sessionId, rootId = sessionId }: Fields): boolean => rootId !== sessionId;

function detailsOf(payload: Fields): Details | undefined {
  switch (payload.hook_event_name) {
    case "tool.execute.before":
    case "tool.execute.after":
      return toolEvent(payload);
    case "session.start":
      return isSubagents(payload) ? subagentStartOf(payload.agent) : sessionStartOf(payload.source);
    case "chat.message":
      return promptOf(textIn(payload.prompt), isSubagents(payload));
    case "session.idle":
      return { kind: isSubagents(payload) ? "subagent-end" : "turn-end", wasHeld: payload.wasHeld === true };
    case "experimental.session.compacting":
      return { kind: "before-compact" };
    case "dispose":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    actor: actorOf("opencode", payload.rootId ?? payload.sessionId, isSubagents(payload) && payload.sessionId),
    agent: (isSubagents(payload) && textIn(payload.agent)) || "main",
    model: textIn(payload.model) || undefined,
  })),
  launchDirs: (payload) => [cwdOf(payload)],
  // A plugin can refuse a call, but cannot have the person asked about it.
  capacityAt: (kind) => ({ room: isAnEnd(kind) ? 0 : 10_000, canAsk: false }),
  write: (_event, { context, notice, stop }) => asJson({ context, notice, refusal: stop?.reason }),
};
