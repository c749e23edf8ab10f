// Reads what the extension relays: pi's own events, with the session that each belongs to.

import { withHome } from "../../core/base/user-dirs.ts";
import type { EventDetails, ShellEnding } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { HookFormat } from "../harness.ts";
import { otherUse } from "../other-servers.ts";
import type { Fields, ToolUse } from "../payload.ts";
import {
  actorOf,
  afterTool,
  asJson,
  callOf,
  cwdOf,
  fieldsIn,
  isAnEnd,
  powerShellUse,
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
import { wordsIn } from "../transcript-file.ts";

/** Its file tools take a home folder's tilde, and a file's address. */
export function pathIn({ path }: Fields): string {
  const given = textIn(path);
  return given.startsWith("file:///") && URL.canParse(given) ? Bun.fileURLToPath(given) : withHome(given);
}

function useOf(tool: string, input: Fields): ToolUse {
  switch (tool) {
    case "bash":
      return shellUse(input.command, false);
    case "powershell":
      return powerShellUse(input.command);
    case "read":
      return readUse("Read", pathIn(input));
    case "write":
      return writeUse("Write", pathIn(input), textIn(input.content));
    case "edit": {
      const edits = (Array.isArray(input.edits) ? input.edits : [input]).map(fieldsIn);
      return writeUse(
        "Edit",
        pathIn(input),
        edits.map((edit) => replacement(edit.oldText, edit.newText)),
      );
    }
    case "grep":
      return searchUse(
        pathIn(input),
        input.glob,
        { ...input, fixed_strings: input.literal },
        input.ignoreCase === true,
      );
    default:
      return otherUse(tool, input);
  }
}

/** An error that names no exit code is a command that was cut short. */
export function endingOf({ content, isError }: Fields): ShellEnding {
  const text = wordsIn(content);
  if (isError !== true) return shellEnding(0, text);
  const closing = /(?:^|\n\n)Command exited with code (\d+)$/.exec(text);
  return shellEnding(closing ? Number(closing[1]) : undefined, text.slice(0, closing?.index));
}

function toolEvent(payload: Fields): EventDetails | undefined {
  const input = fieldsIn(payload.input);
  const call = callOf(useOf(textIn(payload.toolName), input), input, payload.toolCallId, false);
  if (payload.hook_event_name === "tool_call") return { kind: "before-tool", call };
  return payload.isError === true && !shellActionOf(call) ? undefined : afterTool(call, () => endingOf(payload));
}

function detailsOf(payload: Fields): EventDetails | undefined {
  switch (payload.hook_event_name) {
    case "tool_call":
    case "tool_result":
      return toolEvent(payload);
    case "session_start":
      return sessionStartOf(payload.reason === "fork" ? "resume" : payload.reason);
    case "before_agent_start":
      return promptOf(textIn(payload.prompt));
    case "agent_before_settle":
      return { kind: "turn-end", wasHeld: payload.wasHeld === true };
    case "session_before_compact":
      return { kind: "before-compact" };
    case "session_shutdown":
      return { kind: "session-end" };
    default:
      return undefined;
  }
}

export const hooks: HookFormat = {
  read: reader(detailsOf, (payload) => ({
    actor: actorOf("pi", payload.sessionId),
    model: textIn(payload.model) || undefined,
  })),
  launchDirs: (payload) => [cwdOf(payload)],
  capacityAt: (kind, { hasUI }) => ({ room: isAnEnd(kind) ? 0 : 10_000, canAsk: hasUI === true }),
  write: ({ kind }, { context, notice, stop }) =>
    asJson({
      context,
      notice,
      [kind === "before-tool" && stop?.decision === "ask" ? "question" : "refusal"]: stop?.reason,
    }),
};
