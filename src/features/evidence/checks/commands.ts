import * as v from "valibot";
import { EXIT, usageFailure } from "../../../core/base/failure.ts";
import { wholeNumber } from "../../../core/base/issues.ts";
import { columns, printable } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { oneLine, switchedOff } from "../../../core/operation/schemas.ts";
import { forkPoint } from "../../../core/project/revisions.ts";
import { checkHistory } from "./history.ts";
import { type Comparison, compared, comparisonLines } from "./new-failures.ts";
import { type CheckResult, chosen, type RunOptions, runChecks, runCommand } from "./run-checks.ts";
import { INTERRUPTED } from "./runs.ts";
import { Evidence, exitOf, overall, type State } from "./standing.ts";
import { closingOf, lineOf, withOutput } from "./wording.ts";
import { Workspace } from "./workspace.ts";

const Names = v.optional(v.array(v.string()), []);

interface Checked {
  outcome: State;
  /** `base` is for one that failed, where a base was given. */
  checks: (CheckResult & { base?: Comparison })[];
  /** Only for a command after `--`. */
  exit_code?: number;
}

async function runNamed(names: string[], options: RunOptions, context: Context, ref?: string): Promise<Checked> {
  const base = ref === undefined ? undefined : { ref, commit: forkPoint(context.project.root, ref) };
  const workspace = await Workspace.of(context);
  const checks = await runChecks(workspace, chosen(workspace, names), context, options);
  const failed = checks.flatMap(({ name, outcome }) => (outcome === "failed" && name) || []);
  const isCompared = base && failed.length > 0 && !checks.some(({ reason }) => reason === INTERRUPTED);
  if (!isCompared) return { outcome: overall(checks), checks };
  const runs = await (await import("./base-runs.ts")).runsOnBase(
    chosen(workspace, failed),
    base.commit,
    workspace,
    context,
  );
  return {
    outcome: overall(checks),
    checks: checks.map((one) => {
      const run = runs.get(one.name ?? "");
      return run ? { ...one, base: compared(one, run, base) } : one;
    }),
  };
}

const renderAll = ({ checks }: Checked): string =>
  [
    ...checks.map(withOutput),
    ...checks.flatMap(({ name, base }) => (base ? comparisonLines(name, base) : [])),
    closingOf(checks),
  ].join("\n");

const check = defineOperation({
  name: "check",
  summary:
    "Run the project's checks, or with -- any command, and record the evidence. Exits 0 passed, 1 failed, 2 unobserved or stale.",
  tier: "shell",
  unstored: ["command"],
  input: v.strictObject({
    names: Names,
    changed: switchedOff,
    base: v.optional(oneLine(1000)),
    jobs: v.optional(wholeNumber(1, 64)),
    no_record: switchedOff,
    command: v.optional(v.array(v.string())),
    scope_path: Names,
    expected_failure: switchedOff,
    timeout: v.optional(wholeNumber(1, 86_400)),
    junit: v.optional(v.string()),
  }),
  cli: {
    positionals: ["names"],
    rest: "command",
    help: {
      names: "Only these checks",
      changed: "Pass over those whose evidence still holds",
      base: "Run those that fail on the merge base with this branch too, and name the tests that newly fail",
      jobs: "How many at once",
      no_record: "Leave it out of the ledger",
      command: "All that follows --. Its output is streamed, and an exit code other than 0 is kept",
      scope_path: "For a command: the files that it checks. Repeat it for more",
      expected_failure: "For a command: it should fail, as a new test does at first",
      timeout: "For a command: seconds until it is ended; by default 3600",
      junit: "For a command: the JUnit XML that it writes",
    },
  },
  ignoresConfig: true,
  async run({ names, changed, base, jobs, no_record, command, ...wrapping }, context): Promise<Checked> {
    if (command === undefined) {
      if (wrapping.scope_path.length > 0 || wrapping.expected_failure || wrapping.timeout || wrapping.junit)
        throw usageFailure("That flag is for a command. Put -- and the command last.");
      const onResult = process.stderr.isTTY
        ? (result: CheckResult) => console.warn(printable(`${result.outcome}: ${result.name}`))
        : undefined;
      return runNamed(names, { changed, jobs, keep: !no_record, onResult }, context, base);
    }
    if (command.length === 0 || names.length > 0 || changed || base)
      throw usageFailure("Give either checks, or -- and a command.");
    const result = await runCommand({ ...wrapping, argv: command, keep: !no_record }, context);
    const note = result.verifies
      ? " It is none of the project's checks, so it counts only for files that none covers."
      : " It is no whole check, so it verifies no file.";
    // Standard output is the command's own.
    if (!context.wantsJson)
      console.warn(printable(`rutter: ${lineOf(result)}${result.name || result.outcome !== "passed" ? "" : note}`));
    return { outcome: result.outcome, checks: [result], exit_code: result.exit_code };
  },
  verbatim: ({ exit_code }, { wantsJson }) => (exit_code === undefined || wantsJson ? undefined : ""),
  render: renderAll,
  exitCode: ({ outcome, exit_code }) => exit_code || exitOf(outcome),
});

const run = defineOperation({
  name: "check_run",
  summary: "Run the project's trusted checks whose evidence no longer holds.",
  tier: "execute",
  input: v.strictObject({ names: Names }),
  cli: { positionals: ["names"], help: { names: "Only these checks" } },
  ignoresConfig: true,
  run: ({ names }, context) => runNamed(names, { changed: true }, context),
  render: renderAll,
  exitCode: ({ outcome }) => exitOf(outcome),
});

const status = defineOperation({
  name: "check_status",
  summary: "Say of each check whether it has passed on the files as they are now. Runs nothing.",
  tier: "read",
  input: v.strictObject({ names: Names }),
  cli: { positionals: ["names"], help: { names: "Only these checks" } },
  ignoresConfig: true,
  async run({ names }, context): Promise<Checked> {
    const evidence = new Evidence(await Workspace.of(context), context);
    const checks = chosen(evidence.workspace, names).map((one) => evidence.of(one));
    return { outcome: overall(checks), checks };
  },
  render: renderAll,
  exitCode: ({ outcome }) => exitOf(outcome),
});

const init = defineOperation({
  name: "check_init",
  summary: "Find the project's checks, or read HyoDo's or chimera's, and add them to .rutter/config.toml.",
  tier: "shell",
  input: v.strictObject({ print_only: switchedOff }),
  cli: { help: { print_only: "Show them, and write nothing" } },
  ignoresConfig: true,
  run: async ({ print_only }, context) => (await import("./init.ts")).initChecks(context, print_only),
  render({ added, kept, path }) {
    if (added.length === 0)
      return kept > 0
        ? "The config has every check that was found."
        : 'No check was found. Add one to .rutter/config.toml:\n\n[checks.test]\nrun = "./run-tests"';
    const rows = columns(added.map(({ name, run, dir }) => [name, run, dir === "." ? "" : `in ${dir}`]));
    return [...rows, path ? `Added to ${path}. \`rutter check\` runs them.` : "Nothing was written."].join("\n");
  },
  exitCode: ({ added, kept }) => (added.length + kept > 0 ? EXIT.done : EXIT.unobserved),
});

export const CHECK_COMMANDS = [check, run, status, checkHistory, init];
