// Which of a command's steps have passed, by its exit code and by what the runners said in closing.

import { resolve } from "node:path";
import { resultsIn } from "../../../core/runners/output.ts";
import type { TestResults } from "../../../core/runners/runner.ts";
import { type Run, UNKNOWN } from "../../../core/shell/effects.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { keepsEnd, onlyTrims } from "./filters.ts";
import type { Reading } from "./reading.ts";
import { sectionsOf } from "./sections.ts";
import type { Step } from "./steps.ts";
import { writtenSince } from "./written.ts";

export interface Ended {
  exitCode: number;
  output: string;
  startedAt: number;
  ms: number;
}

/** How harnesses mark what they have left out of a long output. */
const OMISSION =
  /\[?\d+ (?:lines|characters|chars|tokens) (?:truncated|omitted)\]?|<persisted-output>[\s\S]*|Output too large[\s\S]*/g;
/** With no mark, an output this long may still have lost its end. */
const CUT_AT = 29_500;
const PRINTS_FILES = "cat nl head tail tac less grep egrep fgrep rg jq sed awk xargs";
/** With these git prints names and subjects, and no file's text. */
const GIT_LISTS = "status branch rev-parse --stat --shortstat --name-only --name-status --oneline";

/** A step, or the task that it is in. */
type Source = Pick<Step, "runs">;

const mayBeCut = ({ length }: string): boolean => length >= CUT_AT && length <= CUT_AT + 1000;

const filtersOf = ({ runs }: Source): Run[] => runs.toReversed().flatMap(({ pipedTo = [] }) => pipedTo);

/** A file that holds all of a step's output, and that this command wrote. */
function logOf(step: Source, { startedAt }: Ended): string | undefined {
  const [first] = filtersOf(step);
  const copy =
    first?.program === "tee" && first.args.length === 1 ? resolve(first.cwd, first.args[0] as string) : undefined;
  const path = step.runs.findLast(({ outputFile }) => outputFile)?.outputFile ?? copy;
  return path && !/[\0*?{[]|^\/dev\//.test(path)
    ? writtenSince("/", path, startedAt).map((one) => textAt(one))[0]
    : undefined;
}

/** What the step printed, as far as it was kept. */
export const outputOf = (step: Step, ended: Ended): string => logOf(step, ended) ?? ended.output;

/** Another run could print what looks like a summary, from an older log or from the command's own text. */
function mayImitate(run: Run, { steps, idle, isLiteral }: Reading): boolean {
  const { program, args, isShown } = run;
  if (!isShown || steps.some((step) => filtersOf(step).includes(run))) return false;
  if (program === "echo" || program === "printf")
    return (
      (args.join().includes(UNKNOWN) && !isLiteral) ||
      resultsIn(args.join(" ").replaceAll("\\n", "\n").replaceAll(UNKNOWN, "1")).counts !== undefined
    );
  if (program === "git") return !args.some((arg) => isAmong(arg, GIT_LISTS));
  return isAmong(program, PRINTS_FILES) && !(onlyTrims(run) && idle.some(({ pipedTo }) => pipedTo?.includes(run)));
}

/** The end of a step's output, if every one of these lines would be in it. */
function endInView(step: Source, lines: string[], reading: Reading, ended: Ended): string | undefined {
  if (reading.leavesRunning || step.runs.some(({ errorFile, isShown }) => errorFile || !isShown)) return undefined;
  const log = logOf(step, ended);
  if (log !== undefined) return filtersOf(step).length > 0 ? `${log}\n${ended.output}` : log;
  if (step.runs.some(({ outputFile }) => outputFile) || reading.idle.some((run) => mayImitate(run, reading)))
    return undefined;
  const parts = ended.output.split(OMISSION);
  const shown = parts.length > 1 ? Number.POSITIVE_INFINITY : ended.output.trimEnd().split("\n").length;
  const isCut = parts.length === 1 && mayBeCut(ended.output);
  return !isCut && keepsEnd(filtersOf(step), lines, shown) ? parts.at(-1) : undefined;
}

/** What one runner's output shows to have passed. `own` are all of that runner's steps. */
function shownBy(own: Step[], reading: Reading, ended: Ended): Step[] {
  const last = own.at(-1) as Step;
  const { task, runs, runner } = last;
  if (!runner) return [];
  const resultsOf = (text: string): TestResults => resultsIn(text, [runner], runs.at(-1)?.cwd);
  const { counts, closing } = resultsOf(outputOf(last, ended));
  // That it ran at all shows that what it waits for has passed.
  const before = counts && own.length === 1 && !reading.idle.some((run) => mayImitate(run, reading)) ? last.after : [];
  const end = closing === "failed" ? undefined : endInView(last, runner.failureLines, reading, ended);
  if (ended.ms >= (last.deadlineMs ?? Number.POSITIVE_INFINITY)) return before;
  // A loop may run it several times.
  if (end === undefined || runs[0]?.isConditional || resultsOf(end).closing !== "passed") return before;

  const ofTask = reading.steps.filter((step) => step.runs[0] === runs[0]);
  const told = task?.failure && endInView({ runs: runs.slice(0, 1) }, [task.failure.sample], reading, ended);
  if (told && task?.failure?.pattern.test(told)) return before;
  // The task would have told of any failure, so all of it has passed.
  const wholeTask = told && own.every((step) => ofTask.includes(step)) ? ofTask : [];
  const passed = wholeTask.filter((step) => step.runs.slice(1).every(({ decides }) => decides));
  // With several runs of one runner, the summary may be an earlier one's.
  return [...passed, ...(own.length === 1 ? own : [])].flatMap((step) => [step, ...step.after]);
}

/** The steps that are known to have passed. */
export function passedSteps(reading: Reading, ended: Ended): Set<Step> {
  const passed = new Set(ended.exitCode === 0 ? reading.steps.filter(({ decides }) => decides) : []);
  const sections = mayBeCut(ended.output) ? [] : sectionsOf(reading, ended.output);
  for (const { reading: part, output } of [{ reading, output: ended.output }, ...sections])
    for (const own of Map.groupBy(part.steps, ({ runner }) => runner?.name).values())
      if (!own.every((step) => passed.has(step)))
        for (const step of shownBy(own, part, { ...ended, output })) passed.add(step);
  return passed;
}

/** Why a run that hid its exit code does not count, and how to run it so that it does. */
export function whyUnsettled(unknown: Step[], { leavesRunning, steps }: Reading): string {
  if (leavesRunning) return "It was left running in the background.";
  if (unknown.some(({ runs }) => runs.slice(1).some(({ decides }) => !decides)))
    return "A pipe, `;` or `||` in the project's own script hides its exit code.";
  if (unknown.some(({ runs: [run] }) => run?.isConditional || !(run?.pipedTo || run?.outputFile)))
    return "The rest of the command hides its exit code. Run it by itself, or joined with `&&`.";
  // A longer tail is no help where the summary could be another run's.
  const hasOwnSummary = ({ runner }: Step): boolean =>
    runner !== undefined && steps.filter((step) => step.runner?.name === runner.name).length === 1;
  return unknown.every(hasOwnSummary)
    ? "Its closing lines were cut off or filtered. Run it bare, or end it with `2>&1 | tail -20`."
    : "A pipe hides its exit code. Run it bare, or after `set -o pipefail;`.";
}
