import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const deno: RunnerDefinition = {
  name: "deno",
  reads: SCRIPT_ENDINGS,
  failureLines: ["FAILED | 1 passed | 1 failed (20ms)", "error: Test failed"],
  commands: ["deno test"],
  flags: {
    plain: "-q --quiet --parallel --fail-fast --shuffle --coverage --clean --trace-leaks --hide-stacktraces --frozen",
    valued: "--reporter --junit-path",
    shaped: /^(?:-[ARWNES]+$|--allow-|--unstable)/,
  },
  whole: /^(?:--doc )?$/,
  rules: (tally) => [
    [/^running \d+ tests? from /, tally.reopen],
    [/^(\S.*) => (\S+):\d+:\d+$/, (name, file) => tally.failing(`${file} > ${name}`)],
    [/^ FAILURES$/, tally.endMessage],
    [
      /^(ok|FAILED) \| (\d+ passed .*)/,
      (word, text) => {
        tally.count(countsIn(text));
        (word === "ok" ? tally.close : tally.fail)();
      },
    ],
    [/^error: No test modules found/, () => tally.count({})],
    [/^error: (?:Test failed|Type checking failed)/, tally.fail],
  ],
};
