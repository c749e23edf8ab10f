import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { dependsOn, inNode, SCRIPT_TEST } from "./toolchains.ts";

export const jest: RunnerDefinition = {
  name: "jest",
  reads: `${SCRIPT_ENDINGS} vue`,
  failureLines: [
    "Test Suites: 1 failed, 1 total",
    "Tests:       1 failed, 1 total",
    "Snapshots:   1 obsolete, 0 total",
  ],
  commands: ["jest", "react-scripts test"],
  flags: {
    plain:
      "-i -b --runInBand --ci --bail --verbose --silent --colors --color --no-color --no-colors --coverage --no-coverage --collectCoverage --forceExit --detectOpenHandles --passWithNoTests --no-cache --noStackTrace --logHeapUsage --randomize --no-watchman --useStderr --expand",
    valued:
      "-w --maxWorkers --max-workers --maxConcurrency --testTimeout --reporters --coverageReporters --coverageDirectory --coverageProvider --coverageThreshold --workerIdleMemoryLimit --outputFile --seed",
    shaped: /^--watch(?:All)?=false$/,
    strict: /^--(?:coverage|collectCoverage|coverageThreshold=.*)$/,
  },
  blindSpot: {
    setting: /coverageThreshold/,
    files: "package.json jest.config.js jest.config.ts jest.config.mjs jest.config.cjs jest.config.json",
  },
  finds: (folder) => ({ test: dependsOn(folder, "jest") && folder.hasTest(SCRIPT_TEST) && inNode(folder, "jest") }),
  rules(tally) {
    let [file, sawSuites] = ["", false];
    return [
      [
        /^ ?(PASS|FAIL) +(\S.*?)(?: \([\d.]+ m?s[^()]*\))?$/,
        (word, path) => {
          file = word === "FAIL" ? path : "";
          tally.sawBlindSpot = true;
          tally.reopen();
          if (word === "FAIL") tally.fail();
        },
      ],
      [/^ {2}● Test suite failed to run$/, () => tally.failing(file)],
      // The same mark heads logs and warnings, in files that pass too.
      [/^ {2}● (?!Console$)(.*)/, (name) => file && tally.failing(`${file} › ${name}`)],
      [
        /^-+\|-/,
        () => {
          tally.sawBlindSpot = true;
        },
      ],
      [/^Jest: .*(?:threshold|was not found)/, tally.fail],
      [
        /^Test Suites: +(\d.*)/,
        (text) => {
          sawSuites = true;
          if (countsIn(text).failed) tally.fail();
        },
      ],
      [
        /^Tests: +(\d+ [a-z].*\btotal|0 total)$/,
        (text) => {
          tally.count(countsIn(text));
          // A file that does not load fails no test, and is told of only in the line above.
          tally.isClosed = sawSuites;
          sawSuites = false;
        },
      ],
      [/^Snapshots: .*(?:obsolete|failed)/, tally.doubt],
      [/^No tests found, /, () => tally.count({})],
    ];
  },
};
