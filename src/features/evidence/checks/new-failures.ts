// Whether a check's failure is new, or was there at the merge base.

import type { BaseRun } from "./base-runs.ts";
import type { CheckResult } from "./run-checks.ts";
import { countsOf } from "./wording.ts";

const NAMES_SHOWN = 20;

export interface Comparison extends Pick<BaseRun, "outcome" | "reason" | "tests" | "cached"> {
  ref: string;
  commit: string;
  /** Null where that cannot be told. */
  is_new: boolean | null;
  newly_failing: string[];
  already_failing: string[];
  /** Those of the last that gave another message there. */
  failing_otherwise: string[];
}

/** A runner may name only some of the tests that it counts as failed. */
const namesAll = ({ tests, failures = [] }: Pick<BaseRun, "tests" | "failures">): boolean =>
  failures.length > 0 && failures.length >= (tests?.failed ?? 0);

export function compared(now: CheckResult, base: BaseRun, place: Pick<Comparison, "ref" | "commit">): Comparison {
  const { outcome, reason, tests, cached } = base;
  const before = Map.groupBy(base.failures ?? [], ({ name }) => name);
  const isTold = outcome === "passed" || (outcome === "failed" && namesAll(base));
  const [fresh, old, otherwise]: [string[], string[], string[]] = [[], [], []];
  for (const { name, message } of now.failures ?? []) {
    // Tests in different files may share a name, so each earlier failure accounts for one.
    const earlier = before.get(name)?.shift();
    if (earlier) old.push(name);
    else if (isTold) fresh.push(name);
    if (earlier && earlier.message !== message) otherwise.push(name);
  }
  const hasMore = outcome === "failed" && (tests?.failed ?? Number.POSITIVE_INFINITY) < (now.tests?.failed ?? 0);
  const isNew = outcome === "passed" || fresh.length > 0 || (hasMore && old.length > 0);
  return {
    ...place,
    outcome,
    reason,
    tests,
    cached,
    is_new: isNew ? true : namesAll(now) && old.length === now.failures?.length ? false : null,
    newly_failing: fresh,
    already_failing: old,
    failing_otherwise: otherwise,
  };
}

const linesOf = (names: string[]): string[] =>
  [
    ...names.slice(0, NAMES_SHOWN),
    ...(names.length > NAMES_SHOWN ? [`and ${names.length - NAMES_SHOWN} more`] : []),
  ].map((line) => `    ${line}`);

export function comparisonLines(name: string | undefined, comparison: Comparison): string[] {
  const { ref, commit, outcome, reason, tests, is_new, newly_failing, already_failing, failing_otherwise } = comparison;
  const base = `the merge base with ${ref} (${commit.slice(0, 7)})`;
  const verdict =
    outcome === "unobserved"
      ? `could not be run on ${base}.`
      : outcome === "passed"
        ? `passed on ${base}, so this failure is new.`
        : is_new === null
          ? `failed on ${base} too${tests ? ` (${countsOf(tests)})` : ""}. Its output does not tell whether anything more fails now.`
          : `failed on ${base} too, ${is_new ? "but other tests fail now" : "and no test newly fails"}.`;
  const lists = {
    "Newly failing": newly_failing,
    "Already failing": already_failing.filter((one) => !failing_otherwise.includes(one)),
    "Already failing, with another message": failing_otherwise,
  };
  return [
    `${name} ${verdict}${reason ? ` ${reason}` : ""}`,
    ...Object.entries(lists).flatMap(([title, all]) => (all.length > 0 ? [`  ${title}:`, ...linesOf(all)] : [])),
  ];
}
