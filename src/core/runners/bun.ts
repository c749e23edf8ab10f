import { type RunnerDefinition, SCRIPT_ENDINGS } from "./runner.ts";
import { countsIn } from "./tally.ts";
import { ownManagerOf, SCRIPT_TEST } from "./toolchains.ts";

export const bun: RunnerDefinition = {
  name: "bun",
  reads: SCRIPT_ENDINGS,
  failureLines: [" 1 fail", " 1 error"],
  commands: ["bun test"],
  flags: {
    plain:
      "--bail --coverage --dots --only-failures --randomize --concurrent --parallel --isolate --bun --smol --silent --verbose --no-color --pass-with-no-tests",
    valued:
      "--timeout --reporter --reporter-outfile --coverage-reporter --coverage-dir --seed --max-concurrency --rerun-each",
    strict: /^--coverage$/,
  },
  // Bun says nothing at all when coverage is too low.
  blindSpot: { setting: /coverageThreshold/, files: "bunfig.toml" },
  finds(folder) {
    const text = ownManagerOf(folder) === "bun" ? folder.firstTest(SCRIPT_TEST) : undefined;
    return {
      test: text !== undefined && !/["'](?:vitest|@playwright\/test|@jest\/globals)["']/.test(text) && "bun test",
    };
  },
  rules(tally) {
    let [file, isListing] = ["", false];
    /** The words of the summary that are in view. */
    const seen = new Set<string>();
    let message: string[] = [];
    return [
      [/^bun test v\d/, tally.reopen],
      [/^(?:error: )?(?:No tests found!|0 test files matching|The following filters did not)/, () => tally.count({})],
      [
        /^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/,
        (path) => {
          file = `${path} > `;
        },
      ],
      [
        /^(?:error: |(?=\w*Error: ))(.*)/,
        (text) => {
          message = tally.beginMessage(text);
        },
      ],
      [
        /^(?:\(fail\)|✗) (.*?)(?: \[[\d.]+m?s\])?$/,
        (name) => {
          // The list of failures at the end names them again, without their files.
          if (!isListing || !tally.failures.some((known) => ` > ${known.name}`.endsWith(` > ${name}`)))
            tally.failing(file + name, message);
          message = [];
        },
      ],
      [
        /^\d+ tests? failed:$/,
        () => {
          [isListing, file] = [true, ""];
        },
      ],
      [
        /^ +(\d+ (pass|skip|todo|fail))$/,
        (text, word) => {
          seen.add(word);
          // Without the passes, the count would read as though there were none.
          if (seen.has("pass") || countsIn(text).failed) tally.count(countsIn(text));
          if (seen.has("pass") && word === "fail") tally.close();
          isListing = false;
        },
      ],
      [/^ +(?:\d+ snapshots, )?\d+ expect\(\) calls$/, () => seen.add("expect")],
      [
        /^Ran \d+ tests? across (\d+) files?\./,
        (files) => {
          // After `tail -3` the passes are cut off, but assertions were made and none failed.
          if (!seen.has("pass") && seen.has("fail") && seen.has("expect")) {
            tally.count({ passed: Number(files) }, "file");
            tally.close();
          }
          seen.clear();
        },
      ],
      [/^ +[1-9]\d* errors?$|^Bailed out after |^# Unhandled error between tests/, tally.fail],
    ];
  },
};
