import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const mix: RunnerDefinition = {
  name: "mix",
  reads: "ex exs eex heex erl",
  failureLines: ["2 tests, 1 failure", "Result: 1/2 passed"],
  commands: ["mix test"],
  flags: {
    plain: "--trace --color --no-color --cover --force --raise --warnings-as-errors --no-deps-check",
    valued: "--seed --max-cases --max-failures --timeout --slowest --formatter",
    strict: /^--(?:cover|warnings-as-errors)$/,
  },
  // An umbrella sums up each application apart, and says nothing at the end.
  blindSpot: { setting: /apps_path:/, files: "mix.exs" },
  manifest: /mix\.exs/,
  finds: (folder) => ({ "mix-test": folder.isTopOf("mix.exs") && "mix test" }),
  rules: (tally) => [
    [/^Running ExUnit with seed/, tally.reopen],
    [/^ +\d+\) ((?:test|doctest|property) .* \([\w.]+\))$/, (name) => tally.failing(name)],
    [/^ +stacktrace:$/, tally.endMessage],
    [
      // Those that are excluded are in the total, unless they stand in brackets.
      /^((?:\d+ (?:doctests?|propert(?:y|ies)|tests?|features?), )+)(\d+ failures?(?:, \d+ [a-z]+)*)(?: \(.*\))?$/,
      (totals, text) => {
        const total = (totals.match(/\d+/g) ?? []).reduce((sum, count) => sum + Number(count), 0);
        tally.countOutOf(total, countsIn(text));
        tally.close();
      },
    ],
    [
      /^Result: (\d+)(?:\/(\d+))? (?:passed|tests?)(?: \([^()]*\))?((?:, \d+ [a-z]+)*)$/,
      (passed, total, text) => {
        const { failed, skipped } = countsIn(text.slice(1));
        tally.count({ passed: Number(passed), failed: failed + Number(total || passed) - Number(passed), skipped });
        tally.close();
      },
    ],
    [/^There are no tests to run$/, () => tally.count({})],
    [/^== Compilation error in |^\*\* \(Mix\) |^Coverage test failed|^ERROR! Test suite aborted/, tally.fail],
  ],
};
