import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const node: RunnerDefinition = {
  name: "node",
  reads: SCRIPT_ENDINGS,
  failureLines: ["# fail 1", "ℹ fail 1", "# cancelled 1", "ℹ cancelled 1", "not ok 1 - a", "✖ failing tests:"],
  commands: ["node --test", "tsx --test"],
  flags: {
    plain: "--no-warnings --enable-source-maps --test-force-exit --trace-warnings",
    valued:
      "--test-reporter --test-reporter-destination --test-concurrency --test-timeout --disable-warning --test-coverage-lines --test-coverage-branches --test-coverage-functions",
    shaped: /^--experimental-(?:test-coverage|strip-types|transform-types|vm-modules|test-module-mocks)$/,
    strict: /^--test-coverage-/,
  },
  respell: (args) => (args.includes("--test") ? ["--test", ...args.filter((arg) => arg !== "--test")] : args),
  whole: /^(?:(?:--import|--require|-r|--loader) \S+ )*$/,
  rules(tally) {
    /** The suites around the present line, outermost first. */
    const suites: string[] = [];
    let [failed, sawAllSuites] = ["", false];
    const onFailure = (name: string): void => {
      failed = name;
      // A suite fails with its tests, which say more.
      if (!tally.failures.some((other) => other.name.startsWith(`${name} > `))) tally.failing(name, []);
    };
    const within = (indent: string, step: number, name: string): string =>
      [...suites.slice(0, indent.length / step), name].join(" > ");
    let isListing = false;
    return [
      [
        /^TAP version \d+$|^# suites 0$/,
        () => {
          sawAllSuites = true;
        },
      ],
      [/^( *)# Subtest: (.*)/, (indent, name) => suites.splice(indent.length / 4, Infinity, name)],
      [/^( *)▶ (.*)/, (indent, name) => suites.splice(indent.length / 2, Infinity, name)],
      [/^ *(?:not ok \d+ - |✖ ).* # (?:TODO|SKIP)/, tally.endMessage],
      [/^( *)not ok \d+ - (.*)/, (indent, name) => onFailure(within(indent, 4, name))],
      [
        /^ +error: (?:\|-|['"](.*)['"])$/,
        (text) => {
          if (tally.failures.some(({ name }) => name === failed)) tally.failing(failed, text ? [text] : undefined);
          failed = "";
        },
      ],
      [/^ +(?:code|name|stack): /, tally.endMessage],
      [
        /^✖ failing tests:$/,
        () => {
          isListing = true;
          tally.fail();
        },
      ],
      [
        /^( *)✖ (.*) \([\d.]+ms\)$/,
        (indent, own) => {
          if (!isListing) return onFailure(within(indent, 2, own));
          const known = tally.failures.find(({ name, message }) => !message && ` > ${name}`.endsWith(` > ${own}`));
          tally.failing(known?.name ?? own);
        },
      ],
      // A file with no test in it is counted as one that passed.
      [/^(?:ok \d+ - |✔ )\S+\.[cm]?[jt]s(?: \([\d.]+ms\))?$/, () => tally.count({ passed: -1 })],
      [
        /^(#|ℹ) +(pass|fail|skipped|todo|cancelled) +(\d+)$/,
        (mark, word, count) => {
          tally.count(countsIn(`${count} ${word}`));
          // A suite whose hook fails is in no count. TAP tells of it only in its place, and the other format again at the end.
          if (word === "pass" && (mark === "ℹ" || sawAllSuites)) tally.close();
        },
      ],
      [/^(?:#|ℹ) Error: .*coverage does not meet/, tally.fail],
    ];
  },
};
