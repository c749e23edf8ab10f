import { ageOf, counted, startOf } from "../../../core/base/words.ts";
import type { FailedTest, TestCounts } from "../../../core/runners/runner.ts";
import type { CheckResult } from "./run-checks.ts";
import { overall } from "./standing.ts";

const LINES_SHOWN = 40;
/** The summary. What comes before it is mostly passes. */
const LINES_AFTER_FAILURES = 6;
const FAILURES_SHOWN = 10;

export const countsOf = ({ passed, failed, skipped, unit }: TestCounts): string =>
  [
    `${unit ? counted(passed, unit) : passed} passed`,
    failed > 0 && `${failed} failed`,
    skipped > 0 && `${skipped} skipped`,
  ]
    .filter(Boolean)
    .join(", ");

export function lineOf({ name, command, outcome, reason, tests, ms, at, skipped, exit_code }: CheckResult): string {
  const details = [
    tests && outcome !== "stale" && countsOf(tests),
    outcome === "failed" && exit_code && `exit ${exit_code}`,
    ms !== undefined ? `${(ms / 1000).toFixed(1)} s` : at && ageOf(at),
    skipped && "not run again",
  ].filter(Boolean);
  const title = `${name ? `${name}: ` : ""}${command.replace(/\s+/g, " ").slice(0, 200)}`;
  return `${outcome.padEnd(6)} ${title}${details.length > 0 ? ` (${details.join(", ")})` : ""}.${reason ? ` ${reason}` : ""}`;
}

/** Each failing test's name, with its message under it. */
export function failureLinesOf(failures: FailedTest[] = [], most = FAILURES_SHOWN): string[] {
  const lines = failures
    .slice(0, most)
    .flatMap(({ name, message }) => [
      `Failed: ${startOf(name, 200)}`,
      ...message.split("\n").flatMap((line) => (line ? `  ${startOf(line, 200)}` : [])),
    ]);
  return failures.length > most ? [...lines, `And ${counted(failures.length - most, "more failure")}.`] : lines;
}

/** Its failing tests and the end of its output too, unless it passed. */
export function withOutput(result: CheckResult): string {
  const failures = failureLinesOf(result.failures);
  const end = result.output
    ? result.output.split("\n").slice(failures.length > 0 ? -LINES_AFTER_FAILURES : -LINES_SHOWN)
    : [];
  const lines =
    result.outcome === "passed"
      ? []
      : [...failures, ...(failures.length > 0 && end.length > 0 ? ["Its output ends:"] : []), ...end];
  return [lineOf(result), ...lines.map((line) => `    ${line}`.trimEnd())].join("\n");
}

export function closingOf(results: CheckResult[]): string {
  if (results.length === 0) return "Unobserved: this project has no checks. `rutter check init` says how to add one.";
  const passed = results.filter(({ outcome }) => outcome === "passed").length;
  return `${overall(results).replace(/^./, (first) => first.toUpperCase())}: ${passed} of ${counted(results.length, "check")} passed.`;
}
