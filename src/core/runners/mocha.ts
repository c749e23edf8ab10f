import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const mocha: RunnerDefinition = {
  name: "mocha",
  reads: SCRIPT_ENDINGS,
  failureLines: ["  1 failing"],
  commands: ["mocha", "_mocha"],
  flags: {
    plain:
      "-b -c -C -p --bail --color --colors --no-color --no-colors --parallel --exit --full-trace --inline-diffs --check-leaks --forbid-only",
    valued: "-R -t -s -j -O --reporter --timeout --slow --jobs --reporter-option --reporter-options",
    strict: /^--(?:check-leaks|forbid-only)$/,
  },
  whole: /^(?:--recursive |(?:-r|--require) \S+ )*$/,
  rules(tally) {
    /** A failure's title runs over several lines, from its number to a colon. */
    let title: string[] | undefined;
    let isListing = false;
    return [
      [
        /^ {2}(\d+ (passing|pending|failing))(?: \(\w+\))?$/,
        (text, word) => {
          tally.count(countsIn(text));
          if (word === "passing") tally.close();
          isListing = word === "failing";
        },
      ],
      [/^ Exception during run: /, tally.fail],
      [
        /^( {2}\d+\))? +(\S.*)/,
        (number, text) => {
          if (number && isListing) title = [];
          if (!title) return tally.follow(text);
          title.push(text.replace(/:$/, ""));
          if (!text.endsWith(":") && title.length < 20) return;
          tally.failing(title.join(" > "));
          title = undefined;
        },
      ],
    ];
  },
};
