import * as v from "valibot";
import { wholeNumber } from "../../../core/base/issues.ts";
import { ageOf, columns, listed, startOf } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { ledgerOf, worktreeId } from "../ledger/ledger.ts";
import { flakyStates } from "../ledger/stats.ts";
import type { RunFacts, RunText } from "./runs.ts";

const RUNS_SHOWN = 30;
const COMMANDS_SHOWN = 8;
const SIGNS = { passed: ".", failed: "F", unobserved: "?" };

export interface PastRun extends Pick<RunFacts, "outcome" | "ms" | "tests" | "agent"> {
  seq: number;
  at: string;
  /** Another of these runs, on the very same files, came out the other way. */
  flaky: boolean;
}

export interface History {
  /** Null for a command that is none of the project's checks. */
  name: string | null;
  command: string;
  /** The tests that failed in the latest run. */
  failing?: string[];
  /** Oldest first. */
  runs: PastRun[];
}

/** The latest runs in this worktree. A failure that was expected says nothing about a check. */
export function historyOf(context: Context, subject: string, limit = RUNS_SHOWN): History {
  const ledger = ledgerOf(context);
  const all = ledger.about<RunFacts>("run", subject, limit);
  const runs = all.filter(({ facts }) => !facts.expected_failure).reverse();
  const flaky = new Set(flakyStates(runs.map(({ facts }) => facts)).flat());
  const latest = runs.at(-1);
  return {
    failing: latest && ledger.textOf<RunText>(latest)?.failures?.map(({ name }) => name),
    name: all[0]?.facts.check ?? null,
    command: (all[0] && ledger.textOf<RunText>(all[0])?.command) ?? "(erased)",
    runs: runs.map(({ seq, at, facts }) => {
      const { outcome, ms, tests, agent } = facts;
      return { seq, at: new Date(at).toISOString(), outcome, ms, tests, agent, flaky: flaky.has(facts) };
    }),
  };
}

/** Every check that has run here, then the other commands that ran last. */
function subjectsOf(context: Context): string[] {
  const prefix = `${worktreeId(context.project)} `;
  const sql = `SELECT subject FROM entry WHERE kind = 'run' AND subject > ?1 AND subject < ?1 || char(0x10ffff)
    GROUP BY subject ORDER BY max(seq) DESC`;
  const subjects = ledgerOf(context).db.query(sql).values(prefix).flat() as string[];
  const { checks = [], commands = [] } = Object.groupBy(subjects, (subject) =>
    subject.startsWith(`${prefix}:`) ? "commands" : "checks",
  );
  return [...checks.sort(), ...commands.slice(0, COMMANDS_SHOWN)];
}

export const checkHistory = defineOperation({
  name: "check_history",
  summary: "Show the latest runs of each check in this worktree, and which are flaky.",
  tier: "shell",
  input: v.strictObject({ limit: v.optional(wholeNumber(1, 1000), RUNS_SHOWN) }),
  cli: { help: { limit: "How many runs of each" } },
  ignoresConfig: true,
  run: ({ limit }, context) => ({
    checks: subjectsOf(context)
      .map((subject) => historyOf(context, subject, limit))
      .filter(({ runs }) => runs.length > 0),
  }),
  render({ checks }) {
    if (checks.length === 0) return "No run is recorded in this worktree. `rutter check` makes one.";
    const rows = checks.map(({ name, command, runs, failing = [] }) => [
      name ?? command.replace(/\s+/g, " ").slice(0, 40),
      runs.map(({ outcome }) => SIGNS[outcome]).join(""),
      `entry ${runs.at(-1)?.seq}, ${ageOf(runs.at(-1)?.at ?? "")}`,
      runs.some(({ flaky }) => flaky) ? "flaky" : "",
      failing.length > 0 ? `failing: ${listed(failing.map((test) => startOf(test, 80)))}` : "",
    ]);
    return [
      ...columns(rows),
      "Oldest first: . passed, F failed, ? unobserved. `rutter ledger show ENTRY` gives a run's output.",
    ].join("\n");
  },
});
