// Claude Code's payload is the common form, since the others copy it more or less closely. Each of them has an
// adapter, which turns its own payloads into that form, and an outcome into its own output.

import { shortHash } from "../../core/base/short-hash.ts";
import type { EventKind, Outcome } from "../../core/operation/events.ts";
import { commandLine } from "../../core/shell/quoting.ts";

export type Fields = Record<string, unknown>;

export interface Adapter {
  /** One call may come to several, as a patch of many files does. None for what is not this harness's, or of no use. */
  toCommon(payload: Fields): Fields[];
  /** The most text that reaches the model at this event. With 0 it waits for the next event that takes any. */
  roomAt(event: EventKind): number;
  /** Its `stop` is never an ask. */
  write(event: EventKind, outcome: Outcome, payload: Fields): Reply;
}

export interface Reply {
  stdout?: string;
  /** For a harness in which only exit code 2 refuses a call. */
  refusal?: string;
}

export const textIn = (value: unknown): string => (typeof value === "string" ? value : "");

/** Some harnesses give an object as its JSON. */
export function fieldsIn(value: unknown): Fields {
  return Object(typeof value === "string" ? Bun.JSONL.parseChunk(value.replace(/[\r\n]/g, " ")).values[0] : value);
}

/** Where a harness gives calls no id, the hook and the MCP server know one by what it asks. */
export const callIdFor = (tool: string, input: Fields): string =>
  shortHash(
    tool,
    JSON.stringify(
      Object.entries(input)
        .filter(([key]) => key !== "wait_for_previous")
        .sort(),
    ),
  );

/** With no exit code, the command counts as cut short, which verifies nothing. */
export function shellEnding(exitCode: number | undefined, output: string): Fields {
  return exitCode
    ? { hook_event_name: "PostToolUseFailure", error: `Exit code ${exitCode}\n${output}` }
    : { hook_event_name: "PostToolUse", tool_response: { stdout: output, interrupted: exitCode === undefined } };
}

export const asJson = (fields: Fields): Reply => {
  const stdout = JSON.stringify(fields);
  return stdout === "{}" ? {} : { stdout };
};

/** A call that is judged as the shell command that it comes to. */
export const asShell = (...words: string[]): Fields => ({
  tool_name: "Bash",
  tool_input: { command: commandLine(words) },
});
