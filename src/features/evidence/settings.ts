import * as v from "valibot";
import { listOf, tableOf, wholeNumber } from "../../core/base/issues.ts";
import { oneLine, someText, switchedOff } from "../../core/operation/schemas.ts";
import type { Section } from "../../core/project/config.ts";
import { commandLine } from "../../core/shell/quoting.ts";

const Words = v.optional(listOf(oneLine(1000)), []);
const Inside = v.pipe(
  oneLine(1000),
  v.check((path) => !path.startsWith("/") && !path.split("/").includes(".."), "must be a path inside the project"),
);

/** A line for the shell, or its words. */
export const CommandSchema = v.pipe(
  v.union(
    [someText(20_000), v.pipe(v.array(v.string()), v.minLength(1))],
    "must be a command, as text or as a list of words",
  ),
  v.transform((command) => (typeof command === "string" ? command.trim() : commandLine(command))),
);

export const CheckName = v.pipe(
  v.string(),
  v.regex(/^\w[\w:./@-]{0,99}$/, "must be named with letters, digits and - : . /"),
);

export const CheckSchema = v.pipe(
  tableOf({
    run: v.optional(CommandSchema),
    dir: v.optional(Inside, "."),
    inputs: Words,
    outputs: Words,
    needs: Words,
    timeout: v.optional(wholeNumber(1, 86_400), 600),
    env: v.optional(v.record(v.string(), v.string()), {}),
    tests: v.optional(v.boolean()),
    junit: v.optional(Inside),
    lcov: v.optional(Inside),
    schema: v.optional(Inside),
    files: Words,
    dataset: v.optional(Inside),
    min_pass_rate: v.optional(v.pipe(v.number(), v.minValue(0), v.maxValue(1)), 1),
  }),
  v.check(({ run, schema }) => (run === undefined) !== (schema === undefined), "needs either `run` or `schema`"),
  v.check(({ schema, files }) => (schema !== undefined) === files.length > 0, "takes `schema` and `files` together"),
);
export type CheckSettings = v.InferOutput<typeof CheckSchema>;

/** Whether a check may run is asked check by check, so that one which may not is still known to be missing. */
export const CHECKS_SECTION: Section<Record<string, CheckSettings>> = {
  name: "checks",
  schema: v.record(CheckName, CheckSchema),
};

export const Commands = v.optional(
  v.array(
    v.pipe(
      v.union(
        [
          v.pipe(
            v.object({ command: CommandSchema }),
            v.transform(({ command }) => command),
          ),
          CommandSchema,
        ],
        "must be a check's name or a command",
      ),
    ),
  ),
  [],
);

const ClaimsSchema = tableOf({
  lock_on_prompt: switchedOff,
  falsifiers: Commands,
  must_not_break: Commands,
  scope_path: Words,
});

export const CLAIMS_SECTION: Section<v.InferOutput<typeof ClaimsSchema>> = {
  name: "claims",
  schema: ClaimsSchema,
  needsTrust: (withIt, withoutIt) =>
    !Bun.deepEquals([withIt.falsifiers, withIt.must_not_break], [withoutIt.falsifiers, withoutIt.must_not_break]),
};
