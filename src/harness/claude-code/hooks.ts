import { variables } from "../../core/base/environment.ts";
import type { EventDetails, Replacement } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import type { Fields, ToolUse } from "../payload.ts";
import {
  actorOf,
  callOf,
  cwdOf,
  delegateUse,
  fetchUse,
  fieldsIn,
  hookOutput,
  isAnEnd,
  pathsOf,
  powerShellUse,
  reader,
  readUse,
  replacement,
  searchUse,
  textIn,
  writeUse,
} from "../payload.ts";
import { EVENT_NAMES, TOOLS } from "./names.ts";
import { sessionEventOf } from "./session-events.ts";

/** Past this, the model gets a preview and a file path in place of the text. */
const CONTEXT_LIMIT = 10_000;

function changeOf(input: Fields): string | Replacement[] {
  if (typeof input.content === "string") return input.content;
  if ("new_source" in input) return [{ from: undefined, to: textIn(input.new_source), everywhere: false }];
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [input];
  return edits.map(fieldsIn).map((edit) => replacement(edit.old_string, edit.new_string, edit.replace_all));
}

function useOf(tool: string, input: Fields): ToolUse {
  const path = textIn(input.file_path) || input.notebook_path;
  if (TOOLS.shell.includes(tool))
    return [
      tool,
      {
        kind: "shell",
        command: textIn(input.command),
        inBackground: tool !== "Bash" || input.run_in_background === true,
      },
    ];
  if (TOOLS.write.includes(tool)) return writeUse(tool, path, changeOf(input));
  if (TOOLS.delegate.includes(tool)) return delegateUse(tool, input.prompt, input.subagent_type);
  if (tool === "PowerShell") return powerShellUse(input.command);
  if (tool === "ExitWorktree" && input.action !== "keep" && input.discard_changes === true)
    return [tool, { kind: "like", command: "git worktree remove --force . && git branch -D HEAD" }];
  if (tool === "WebFetch") return fetchUse(input.url);
  // In its other modes it gives only names and counts.
  if (tool === "Grep" && input.output_mode === "content") return searchUse(input.path, input.glob, input);
  return tool === "Read" ? readUse(tool, path) : otherUse(tool, input);
}

/** The span of each hunk's added lines, without the unchanged ones around them. */
function changedLines(hunks: unknown): [number, number][] {
  return (Array.isArray(hunks) ? hunks : []).map(fieldsIn).flatMap(({ newStart, lines: given }): [number, number][] => {
    if (typeof newStart !== "number" || !Array.isArray(given)) return [];
    const lines = given.map(textIn);
    const first = lines.findIndex((line) => !line.startsWith(" "));
    const last = lines.filter((line) => !line.startsWith("-")).findLastIndex((line) => line.startsWith("+"));
    return [[newStart + first, newStart + Math.max(first, last)]];
  });
}

function toolEvent(payload: Fields): EventDetails | undefined {
  const { hook_event_name: name, error, is_interrupt } = payload;
  const [input, response] = [Object(payload.tool_input), Object(payload.tool_response)];
  const call = callOf(useOf(textIn(payload.tool_name), input), input, payload.tool_use_id);
  if (name === "PreToolUse") return { kind: "before-tool", call };
  const [shell, durationMs] = [shellActionOf(call), Number(payload.duration_ms) || undefined];
  if (name === "PostToolUseFailure") {
    const output = is_interrupt === true ? "" : textIn(error);
    return (
      shell && {
        kind: "shell-failed",
        call,
        durationMs,
        output,
        exitCode: Number(/^Exit code (\d+)/.exec(output)?.[1]) || undefined,
      }
    );
  }
  if (shell) {
    const isRunning = Boolean(shell.inBackground || response.backgroundTaskId);
    // A search that finds nothing, or a diff that finds something, exits 1 and is reported as a success.
    const exitCode =
      isRunning || response.interrupted ? undefined : response.exitMeaning || response.returnCodeInterpretation ? 1 : 0;
    return {
      kind: "after-shell",
      call,
      durationMs,
      isRunning,
      exitCode,
      output: `${textIn(response.stdout)}\n${textIn(response.stderr)}`,
    };
  }
  const created = response.type === "create" ? pathsOf(call) : [];
  return call.actions[0]?.kind === "write"
    ? { kind: "after-edit", call, created, lines: changedLines(response.structuredPatch) }
    : undefined;
}

function detailsOf(payload: Fields): EventDetails | undefined {
  const ending = {
    wasHeld: payload.stop_hook_active === true,
    hasBackgroundWork: Object(payload.background_tasks).length > 0,
  };
  switch (payload.hook_event_name) {
    case "PreToolUse":
    case "PostToolUse":
    case "PostToolUseFailure":
      return toolEvent(payload);
    case "Stop":
      return { kind: "turn-end", ...ending };
    case "SubagentStop":
      // A compaction ends as a subagent of no type.
      return payload.agent_type ? { kind: "subagent-end", ...ending } : undefined;
    default:
      return sessionEventOf(payload.hook_event_name, payload);
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => {
    const job = variables().CLAUDE_JOB_DIR;
    return {
      actor: actorOf("claude-code", payload.session_id, payload.agent_id),
      agent: textIn(payload.agent_type) || "main",
      model: textIn(payload.model) || undefined,
      turn: textIn(payload.prompt_id),
      scratchDirs: [textIn(payload.scratchpad_dir), job ? `${job}/tmp` : ""].filter(Boolean),
    };
  }),
  launchDirs: (payload) => [variables().CLAUDE_PROJECT_DIR || cwdOf(payload)],
  capacityAt: (kind) => ({ room: isAnEnd(kind) ? 0 : CONTEXT_LIMIT, canAsk: true }),
  write: (event, outcome) => hookOutput(event, EVENT_NAMES[event.kind], outcome),
};
