import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const playwright: RunnerDefinition = {
  name: "playwright",
  reads: `${SCRIPT_ENDINGS} vue svelte`,
  failureLines: ["  1 failed", "  1 interrupted", "  1 did not run", "  1 error was not a part of any test"],
  commands: ["playwright test"],
  flags: {
    plain: "-x --quiet --headed --fully-parallel --forbid-only --fail-on-flaky-tests --pass-with-no-tests",
    valued: "-j --workers --reporter --timeout --global-timeout --max-failures --trace --output --repeat-each",
    strict: /^--(?:forbid-only|fail-on-flaky-tests)$/,
  },
  rules(tally) {
    /** Failures come first in the summary, so the empty line above it must be in view. */
    let sawGap = false;
    let heading = "";
    const messages = new Map<string, string[]>();
    return [
      [
        /^$/,
        () => {
          sawGap = true;
        },
      ],
      [/^Running \d+ tests? using /, tally.reopen],
      [
        /^ {2}(?:\d+\)|( )) ((?:\[[^\]]+\] › )?\S+):\d+:\d+( › [^─]*)/,
        (isListed, file, title) => {
          const name = file + title.trimEnd();
          // A test that passes on a retry is described too, but is not listed as failed.
          if (!isListed) messages.set(name, tally.beginMessage(""));
          else if (heading === "failed") tally.failing(name, messages.get(name) ?? []);
        },
      ],
      [
        /^ {2}(\d+ (passed|failed|flaky|skipped|interrupted))(?: \([\d.]+[a-z]+\))?$/,
        (text, word) => {
          tally.count(countsIn(text));
          heading = word;
          if (word === "flaky") tally.doubt();
          if (word === "passed") tally.isClosed = sawGap;
        },
      ],
      [/^ {2}\d+ did not run$/, tally.doubt],
      [/^ {2}\d+ errors? (?:was|were) not a part of any test|^Timed out waiting .* to run/, tally.fail],
      [/^Error: No tests found/, () => tally.count({})],
    ];
  },
};
