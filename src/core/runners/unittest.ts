import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { inPython, pythonRunnerOf } from "./toolchains.ts";

export const unittest: RunnerDefinition = {
  name: "unittest",
  reads: "py pyi",
  failureLines: ["FAILED (failures=1)", "FAILED (errors=1)"],
  commands: ["unittest", "unittest discover"],
  flags: { plain: "-v -q -b -f -c --verbose --quiet --buffer --failfast --catch --locals", valued: "--durations" },
  finds(folder) {
    const runner = pythonRunnerOf(folder);
    if (runner === "django") return { "django-test": inPython(folder, "python3 manage.py test") };
    // Discovery enters only packages.
    const start = ["tests", "test"].find((name) => folder.has(name) && !folder.has(`${name}/__init__.py`));
    const command = `python3 -m unittest${start ? ` discover -s ${start}` : ""}`;
    return { unittest: runner === "unittest" && inPython(folder, command) };
  },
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
