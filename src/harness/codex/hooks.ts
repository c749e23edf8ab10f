import { closeSync, openSync, readSync } from "node:fs";
import { statOf } from "../../core/shell/disk.ts";
import { EVENT_NAMES } from "../claude-code/names.ts";
import { sessionEventOf } from "../claude-code/session-events.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import { addedBy, readPatch } from "../patch.ts";
import {
  actorOf,
  afterTool,
  callOf,
  type Details,
  type Fields,
  fieldsIn,
  folderAt,
  hookOutput,
  isAnEnd,
  reader,
  shellEnding,
  shellUse,
  textIn,
} from "../payload.ts";

/** The one form that Codex applies itself. With anything after the patch, it is a command like any other. */
const PATCH_IN_SHELL =
  /^\s*(?:cd +(?:'([^']+)'|"([^"$`]+)"|([\w./-]+)) *&& *)?apply_patch +<< *['"]?\w+['"]? *\n\s*\*\*\* Begin Patch\n(?:(?!\n\*\*\* End Patch)[\s\S])*\n\*\*\* End Patch\s+\w+\s*$/;

const TRANSCRIPT_TAIL = 8 * 1024 * 1024;

/** The payload lacks it. The transcript's format is Codex's own affair, so whatever else is found there is no code. */
function exitCodeOf({ transcript_path, tool_use_id }: Fields): number | undefined {
  const stats = statOf(textIn(transcript_path));
  if (!stats?.isFile()) return undefined;
  const tail = Buffer.allocUnsafe(Math.min(stats.size, TRANSCRIPT_TAIL));
  const file = openSync(textIn(transcript_path), "r");
  readSync(file, tail, 0, tail.length, stats.size - tail.length);
  closeSync(file);
  const id = JSON.stringify(tool_use_id) ?? "\0";
  for (let at = tail.lastIndexOf(id); at > 0; at = tail.lastIndexOf(id, at - 1)) {
    const end = tail.indexOf("\n", at);
    const line = fieldsIn(tail.toString("utf8", tail.lastIndexOf("\n", at) + 1, end < 0 ? undefined : end));
    const item = Object(Object(line.payload).item);
    if (item.id === tool_use_id && typeof item.exit_code === "number") return item.exit_code;
  }
  return undefined;
}

function toolEvent(payload: Fields): Details | undefined {
  const [tool, input, response] = [
    textIn(payload.tool_name),
    fieldsIn(payload.tool_input),
    textIn(payload.tool_response),
  ];
  const use = tool === "Bash" ? shellUse(input.command, false) : otherUse(tool, input);
  const [isPatch, ...folders] = (tool === "Bash" && PATCH_IN_SHELL.exec(textIn(input.command))) || [];
  const patch = tool === "apply_patch" || isPatch ? readPatch(textIn(input.command)) : undefined;
  const isBefore = payload.hook_event_name === "PreToolUse";
  const call = callOf(use, input, payload.tool_use_id);
  if (!patch?.actions.length) {
    // A command that outlasts Codex's wait for it goes on, and fires no hook when it ends.
    if (isBefore) return { kind: "before-tool", call: { ...call, mayEndUnseen: tool === "Bash" } };
    return afterTool(call, () => shellEnding(exitCodeOf(payload), response));
  }
  const own = {
    call: { ...call, ...patch },
    cwd: folderAt(payload.cwd, folders.find(Boolean)),
  };
  if (isBefore) return { kind: "before-tool", ...own };
  return response.includes("Success.") ? { kind: "after-edit", ...own, created: addedBy(patch) } : undefined;
}

function detailsOf(payload: Fields): Details | undefined {
  const wasHeld = payload.stop_hook_active === true;
  switch (payload.hook_event_name) {
    case "PreToolUse":
    case "PostToolUse":
      return toolEvent(payload);
    case "Stop":
      return { kind: "turn-end", wasHeld };
    case "SubagentStop":
      return { kind: "subagent-end", wasHeld };
    default:
      return sessionEventOf(payload.hook_event_name, payload);
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    actor: actorOf("codex", payload.session_id, payload.agent_id),
    agent: textIn(payload.agent_type) || "main",
    model: textIn(payload.model) || undefined,
    turn: textIn(payload.turn_id),
  })),
  // It starts a hook in the session's folder, and gives the call's own as `cwd`.
  launchDirs: ({ cwd }) => [".", textIn(cwd)],
  // The install lifts its cap.
  capacityAt: (kind) => ({ room: isAnEnd(kind) ? 0 : 10_000, canAsk: false }),
  write(event, reply) {
    if (event.kind === "before-compact" || event.kind === "session-end") return {};
    return hookOutput(event, EVENT_NAMES[event.kind === "shell-failed" ? "after-shell" : event.kind], reply);
  },
};
