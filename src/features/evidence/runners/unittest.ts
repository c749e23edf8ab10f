import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const unittest: RunnerDefinition = {
  name: "unittest",
  reads: "py pyi",
  failureLines: ["FAILED (failures=1)", "FAILED (errors=1)"],
  commands: ["unittest", "unittest discover"],
  flags: { plain: "-v -q -b -f -c --verbose --quiet --buffer --failfast --catch --locals", valued: "--durations" },
  rules(tally) {
    let [total, failed] = ["", ""];
    return [
      [
        /^(?:FAIL|ERROR): (\w+) \(([\w.]+)\)/,
        (method, place) => {
          // Before Python 3.11 the place is only the class.
          failed = place.endsWith(`.${method}`) ? place : `${place}.${method}`;
          tally.failing(failed, []);
        },
      ],
      [/^([\w.]*(?:Error|Exception)\b.*)/, (text) => failed && tally.failing(failed, [text])],
      [
        /^Ran (\d+) tests? in [\d.]+s$/,
        (count) => {
          [total, failed] = [count, ""];
          tally.reopen();
        },
      ],
      [
        /^(OK|FAILED|NO TESTS RAN)(?: \(([a-z ]+=\d[a-z\d =,]*)\))?$/,
        (word, text) => {
          if (word === "FAILED") tally.fail();
          if (!total) return;
          tally.countOutOf(total, countsIn(text.replace("expected failures", "skipped")));
          tally.close();
          total = "";
        },
      ],
    ];
  },
};
