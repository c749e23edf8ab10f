import type { RunEntry, RunFacts, RunText } from "../checks/runs.ts";
import type { Ledger } from "./ledger.ts";

/** With fewer, a rate would mislead. */
export const RUNS_FOR_A_RATE = 10;

export interface Group {
  name: string;
  passed: number;
  failed: number;
  unobserved: number;
  /** Of the runs that passed or failed. Null while they are too few. */
  pass_rate: number | null;
  /** How many states of the files it both passed and failed on. */
  flaky: number;
  repairs: number;
}

/** For each state of the files that a check both passed and failed on, its runs there. They are given oldest first. */
export function flakyStates(runs: RunFacts[]): RunFacts[][] {
  const builds = new Map<string, number>();
  const states = Map.groupBy(
    runs.filter(({ outcome }) => outcome !== "unobserved"),
    ({ key, digest, local, rebuilt }) => {
      const state = `${key} ${digest} ${local}`;
      if (rebuilt) builds.set(state, (builds.get(state) ?? 0) + 1);
      return `${state} ${builds.get(state)}`;
    },
  );
  return [...states.values()].filter((own) => own.some(({ outcome }) => outcome !== own[0]?.outcome));
}

function groupOf(name: string, runs: RunFacts[]): Group {
  const count = (outcome: RunFacts["outcome"]): number => runs.filter((run) => run.outcome === outcome).length;
  const [passed, failed] = [count("passed"), count("failed")];
  return {
    name,
    passed,
    failed,
    unobserved: count("unobserved"),
    pass_rate: passed + failed >= RUNS_FOR_A_RATE ? passed / (passed + failed) : null,
    flaky: flakyStates(runs.toReversed()).length,
    repairs: runs.filter(({ repairs }) => repairs).length,
  };
}

/** A failure that was expected, and a run from a bundle, say nothing about this project's checks. */
export function statsOf(ledger: Ledger): Record<"checks" | "agents" | "models", Group[]> {
  const runs: RunEntry[] = ledger.entries<RunFacts>("kind = 'run'", []).filter(({ facts }) => !facts.expected_failure);
  const by = (
    keyOf: (facts: RunFacts) => string | undefined,
    nameOf = (key: string, _: RunEntry): string => key,
  ): Group[] =>
    [...Map.groupBy(runs, ({ facts }) => keyOf(facts))]
      .sort(([, a], [, b]) => b.length - a.length)
      .slice(0, 50)
      .flatMap(([key, own]) =>
        key === undefined
          ? []
          : groupOf(
              nameOf(key, own[0] as RunEntry),
              own.map(({ facts }) => facts),
            ),
      );
  return {
    checks: by(
      ({ check, key }) => check ?? key,
      (_, run) => run.facts.check ?? ledger.textOf<RunText>(run)?.command ?? "(erased)",
    ),
    agents: by(({ agent }) => agent),
    models: by(({ model }) => model),
  };
}
