import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { dependsOn, inNode, SCRIPT_TEST } from "./toolchains.ts";

export const vitest: RunnerDefinition = {
  name: "vitest",
  reads: `${SCRIPT_ENDINGS} vue svelte`,
  failureLines: [" Test Files  1 failed (1)", "      Tests  1 failed (1)", "     Errors  1 error"],
  commands: ["vitest", "vitest run"],
  flags: {
    plain:
      "--run --no-watch --silent --color --no-color --coverage --no-coverage --passWithNoTests --logHeapUsage --hideSkippedTests --no-file-parallelism --fileParallelism --no-cache --disable-console-intercept --globals",
    valued:
      "--reporter --outputFile --bail --pool --maxWorkers --minWorkers --max-workers --maxConcurrency --testTimeout --test-timeout --hookTimeout --slowTestThreshold --coverage.reporter --coverage.provider",
    shaped: /^--(?:watch=false$|(?:coverage|outputFile|poolOptions|sequence)\.)/,
    strict: /^--coverage(?:$|\.(?:enabled|thresholds))/,
  },
  finds: (folder) => ({
    test: dependsOn(folder, "vitest") && folder.hasTest(SCRIPT_TEST) && inNode(folder, "vitest run"),
  }),
  rules(tally) {
    let sawFiles = false;
    return [
      [/^ RUN +v\d/, tally.reopen],
      [/^ FAIL +(\S.*?)(?: \[ \S+ \])?$/, (name) => tally.failing(name)],
      [/^- Expected$/, tally.endMessage],
      [
        /^ *Test Files +(\d.*)/,
        (text) => {
          sawFiles = true;
          if (countsIn(text).failed) tally.fail();
        },
      ],
      [
        /^ *Tests +(\d.*|no tests)$/,
        (text) => {
          tally.count(countsIn(text));
          // A file that does not load fails no test, and is told of only in the line above.
          tally.isClosed = sawFiles;
          sawFiles = false;
        },
      ],
      [/^ *(?:Type )?Errors +[1-9]|^ERROR: Coverage for |^⎯+ (?:Unhandled|Startup) Error/, tally.fail],
      [/^No test files found/, () => tally.count({})],
    ];
  },
};
