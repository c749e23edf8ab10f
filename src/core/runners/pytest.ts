import type { RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { inPython, pythonRunnerOf } from "./toolchains.ts";

export const pytest: RunnerDefinition = {
  name: "pytest",
  reads: "py pyi",
  failureLines: ["=== 1 failed in 0.01s ===", "=== 1 error in 0.01s ===", "!!! KeyboardInterrupt !!!"],
  commands: ["pytest", "py.test", "coverage run -m pytest"],
  flags: {
    plain:
      "--quiet --verbose --exitfirst --showlocals --no-header --no-summary --full-trace --disable-warnings --disable-pytest-warnings --strict-markers --strict-config --cache-clear --ff --failed-first --nf --new-first --cov --no-cov --cov-branch --cov-append",
    valued:
      "-n -r -W --numprocesses --dist --maxprocesses --tb --color --capture --show-capture --maxfail --durations --durations-min --timeout --junitxml --junit-xml --basetemp --log-level --log-cli-level --cov-report --cov-config --cov-fail-under",
    shaped: /^-(?:[qvxsl]+|[qvxsl]*r[a-zA-Z]+|n(?:\d+|auto|logical)|W.+)$/,
    paired: /^(?:-p no:(?:cacheprovider|warnings|randomly)|--cov [^-].*)$/,
    strict: /^(?:-W=?error|--strict-|--cov(?:$|=|-fail-under))/,
  },
  blindSpot: { setting: /fail[-_]under/, files: "pyproject.toml pytest.ini setup.cfg tox.ini .coveragerc" },
  waivers: [
    { flag: /^--(?:no-cov$|cov-fail-under=)/, settings: [/fail[-_]under/, /--cov\b/] },
    { flag: /^-(?:W=?(?!=?error)|p=no:warnings)/, settings: [/filterwarnings\W+error|-W *error/] },
  ],
  manifest: /pyproject\.toml|pytest\.ini|setup\.cfg|setup\.py|tox\.ini/,
  finds(folder) {
    const namesOwnFiles = ["pyproject.toml", "pytest.ini"].some((name) => folder.text(name).includes("python_files"));
    return { pytest: (namesOwnFiles || pythonRunnerOf(folder) === "pytest") && inPython(folder, "pytest") };
  },
  rules(tally) {
    /** The summary's messages are cut to the terminal's width, so each is taken from the test's own section. */
    const messages = new Map<string, string[][]>();
    let lines: string[] = [];
    return [
      [/^=+ test session starts =+$/, tally.reopen],
      [
        /^_+ (?:ERROR (?:collecting|at \w+ of) )?(?!_ )(\S.*) _+$/,
        (title) => {
          lines = [];
          // Tests of two files may share a title. They are summed up in the same order.
          messages.getOrInsert(title, []).push(lines);
        },
      ],
      [
        /^E {3}(.*)/,
        (text) => {
          if (lines.length < 3) lines.push(text.trim());
        },
      ],
      [
        /^(?:FAILED|ERROR) (\S+\.\w+(?:::[^\s[]+(?:\[.*?\])?)?)(?: - (.*))?$/,
        (id, text) =>
          tally.failing(id, messages.get(id.replace(/^.*?::/, "").replaceAll("::", "."))?.shift() ?? [text]),
      ],
      [/^!+ .*Exit\b/, tally.doubt],
      [
        /^!{3,} |^\(to show a full traceback on KeyboardInterrupt|^INTERNALERROR>|^FAIL Required test coverage/,
        tally.fail,
      ],
      [
        /\[100%\]$|^TOTAL +\d|^Required test coverage of |^-- Docs: /,
        () => {
          tally.sawBlindSpot = true;
        },
      ],
      [
        /^(?:=+ )?(\d+ [a-z][a-z\d ,]*|no tests ran) in [\d.]+s(?: \([\d:]+\))?(?: =+)?$/,
        (text) => {
          tally.count(countsIn(text));
          // A run that was interrupted sums up as usual, and says so only in the line above.
          tally.isClosed = tally.lines > 0;
        },
      ],
    ];
  },
};
