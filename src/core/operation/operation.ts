import * as v from "valibot";
import { usageFailure } from "../base/failure.ts";
import { describeIssues } from "../base/issues.ts";
import { redact, redactedJson, refuseSecrets } from "../secrets/redaction.ts";
import { startUpkeep } from "../store/start-upkeep.ts";
import type { Context } from "./context.ts";

/**
 * Who may call an operation. `read` and `write` are MCP tools that an install approves in advance; the harness
 * asks about a `destroy` tool, and about a `reach` tool, which can open files outside the project; an `execute` tool runs the project's trusted commands, and is served only on request; `shell` is on the
 * command line only; `internal` is for Rutter's own processes.
 */
export type Tier = "read" | "write" | "destroy" | "reach" | "execute" | "shell" | "internal";

/** The one definition from which a command, an MCP tool, a service method and a reference entry derive. */
export interface Operation<Input = unknown, Output = unknown> {
  /** `noun_verb`, which is `rutter noun verb` on the command line. */
  name: string;
  /** Agents pay for these words in every session. */
  summary: string;
  tier: Tier;
  input: v.GenericSchema<unknown, Input> & { entries: v.ObjectEntries };
  cli?: {
    /** Fields that may also be given in order. The last takes all that remain. */
    positionals?: string[];
    /** Flags that are not named after their field. */
    flags?: Record<string, string>;
    /** A field whose value `-` means standard input. */
    stdin?: string;
    /** A list field that takes all that follows `--`. */
    rest?: string;
    /** Fields that the tool does not offer. */
    only?: string[];
    /** Help for flags, which costs agents nothing. */
    help?: Record<string, string>;
  };
  /**
   * Fields that may hold a secret, since they are sought, judged or run at once. In any other field of an operation that
   * can write, one is refused, unless the field's schema has redacted it.
   */
  unstored?: string[];
  /** Offered only by the MCP server in this `--mode`, and by no other. */
  mode?: string;
  /** Better with the model, and safe to repeat: tried in the service first. */
  prefersService?: boolean;
  /** Its text can outgrow an MCP result, so the tool takes `skip`. */
  paged?: boolean;
  /** Runs even when the config is broken, since it diagnoses or undoes things, or looks over its own part of it. */
  ignoresConfig?: boolean;
  run(input: Input, context: Context): Output | Promise<Output>;
  render(output: Output, context: Context): string;
  /** It shows a person's own file, which is not redacted. */
  isExact?: boolean;
  /** Data that the command prints exactly as it is, in place of text or JSON. */
  verbatim?(output: Output, context: Context): string | undefined;
  /** True for a result that is no error, yet not what was asked for; the command then exits 1. */
  fellShort?(output: Output): boolean;
  /** For a gate, which may also be unable to tell, or need a person. */
  exitCode?(output: Output): number;
}

export function defineOperation<Input, Output>(operation: Operation<Input, Output>): Operation<Input, Output> {
  return operation;
}

export const isTool = ({ tier }: Operation): boolean => tier !== "shell" && tier !== "internal";

export function parseInput(operation: Operation, raw: unknown, nameField?: (path: string) => string): unknown {
  const parsed = v.safeParse(operation.input, raw, { abortPipeEarly: true });
  if (!parsed.success) throw usageFailure(`${describeIssues(parsed.issues, nameField)}.`);
  const fields = Object.entries(Object(parsed.output)).filter(([field]) => !operation.unstored?.includes(field));
  if (operation.tier !== "read" && operation.tier !== "internal") refuseSecrets(Object.fromEntries(fields));
  return parsed.output;
}

export const jsonOf = ({ isExact }: Operation, output: unknown): string =>
  isExact ? JSON.stringify(output) : redactedJson(output);

export const textOf = ({ isExact, render }: Operation, output: unknown, context: Context): string =>
  isExact ? render(output, context) : redact(render(output, context));

export async function perform<Input, Output>(
  operation: Operation<Input, Output>,
  input: Input,
  context: Context,
): Promise<Output> {
  const answer = operation.prefersService ? await context.service?.(operation.name, input, context.actor) : undefined;
  if (answer) return answer.result as Output;
  const output = await operation.run(input, context);
  if (operation.tier !== "read" && (await import("../store/open.ts")).hasWritten())
    startUpkeep(context.project, operation.name.split("_")[0]);
  return output;
}
