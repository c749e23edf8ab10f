import { cargo } from "./cargo.ts";
import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const nextest: RunnerDefinition = {
  name: "nextest",
  reads: cargo.reads,
  failureLines: ["     Summary [   0.006s] 2 tests run: 1 passed, 1 failed, 0 skipped", "error: test run failed"],
  commands: ["cargo nextest run", "cargo nextest r"],
  flags: {
    ...cargo.flags,
    plain: `${cargo.flags.plain} --fail-fast --hide-progress-bar --cargo-quiet --no-tests`,
    valued: `${cargo.flags.valued} --status-level --final-status-level --failure-output --success-output --max-fail`,
  },
  whole: cargo.whole,
  rules(tally) {
    let failed = "";
    return [
      [/^ +Starting \d+ tests? across /, tally.reopen],
      [
        /^ +(?:FAIL|TIMEOUT|ABORT|SIG[A-Z]+) \[[^\]]+\] (?:\([^()]+\) )?(\S.*)/,
        (name) => {
          failed = name;
          tally.failing(name, []);
        },
      ],
      [/^ *thread '.*' (?:\(\d+\) )?panicked at /, () => failed && tally.failing(failed)],
      [/^ *(?:stack backtrace:|note: run with)/, tally.endMessage],
      [
        /^ +Summary \[[^\]]+\] \d+(\/\d+)? tests? run: (\d.*)/,
        (outOf, text) => {
          tally.count(countsIn(text.replace(/\([^()]*\)/g, "")));
          tally.isClosed = !outOf;
        },
      ],
      [/^error: (?:test run failed|could not compile)/, tally.fail],
    ];
  },
};
