import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { cargoScopeOf } from "./toolchains.ts";

export const cargo: RunnerDefinition = {
  name: "cargo",
  reads: "rs",
  failureLines: [
    "test result: FAILED. 0 passed; 1 failed; 0 ignored",
    "error: test failed, to rerun pass `--lib`",
    "error: could not compile `a`",
  ],
  commands: ["cargo test", "cargo t"],
  flags: {
    plain:
      "-q -v -vv --quiet --verbose --locked --frozen --offline --no-fail-fast --nocapture --no-capture --show-output",
    valued: "-j --jobs --color --target-dir --message-format --test-threads --format",
    shaped: /^(?:-j\d+|\+[\w.-]+)$/,
  },
  respell: (args) => args.map((arg) => (arg === "--all" ? "--workspace" : arg)),
  whole: /^(?:--(?:workspace|all-features|all-targets|release|include-ignored) )*$/,
  manifest: /Cargo\.toml/,
  finds(folder) {
    const crates = cargoScopeOf(folder);
    return { "cargo-test": crates !== undefined && `cargo test -q${crates}` };
  },
  rules(tally) {
    let isListing = false;
    return [
      [/^running \d+ tests?$|^ +(?:Running|Doc-tests) \S/, tally.reopen],
      [/^test (.*?)(?: \(line \d+\))? \.\.\. FAILED$/, (name) => tally.failing(name, [])],
      [/^---- (.*?)(?: \(line \d+\))? stdout ----$/, (name) => isListing && tally.failing(name)],
      [/^thread '.*' (?:\(\d+\) )?panicked at \S+$/, () => {}],
      [/^(?:stack backtrace:|note: run with)/, tally.endMessage],
      [
        /^(failures|successes):$/,
        (word) => {
          isListing = word === "failures";
          tally.endMessage();
        },
      ],
      [
        /^test result: \w+\. (\d.*)/,
        (text) => {
          tally.count(countsIn(text));
          tally.close();
        },
      ],
      // Whichever target failed, Cargo's last words say so.
      [/^error: (?:could not compile|(?:doc)?test failed|\d+ targets? failed|failed to )/, tally.fail],
    ];
  },
};
