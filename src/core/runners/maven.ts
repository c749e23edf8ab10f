import { JVM_ENDINGS, type RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

export const maven: RunnerDefinition = {
  name: "maven",
  reads: JVM_ENDINGS,
  failureLines: ["[INFO] BUILD FAILURE"],
  reports: "target/*-reports/TEST-*.xml",
  commands: ["mvn", "mvnw", "mvnd"],
  flags: {
    plain:
      "-B -q -e -X -U -o -V -ntp -fae -ff --batch-mode --quiet --errors --debug --offline --update-snapshots --show-version --no-transfer-progress --fail-at-end --fail-fast -Dstyle.color -DtrimStackTrace -Dsurefire.useFile -DforkCount",
    valued: "-T --threads --color",
    shaped: /^(?:-T[\d.]+C?|clean|compile)$/,
  },
  respell: (args) =>
    args.some((arg) => /^(?:test|package|verify|install)$/.test(arg)) &&
    !args.some((arg, at) => /^-D(?:skipTests|maven\.test\.skip)$/.test(arg) && args[at + 1] !== "false")
      ? args
      : undefined,
  whole: /^(?:(?:test|package|verify|install) )+$/,
  manifest: /pom\.xml/,
  finds: (folder) => ({
    "maven-test":
      folder.isTopOf("pom.xml") &&
      folder.needsTests(/src\/test\//) &&
      folder.runnable(folder.has("mvnw") && "./mvnw -B test", "mvn -B test"),
  }),
  rules: (tally) => [
    // With a time it is one class's count, and without it a module's.
    [
      /^(?:\[[A-Z]+\] )?Tests run: (\d+), (Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$/,
      (total, text) => tally.countOutOf(total, countsIn(text)),
    ],
    [
      /^(?:\[ERROR\] )?(?!Tests run)(\S+)(?: --)? +Time elapsed: [^<]*<<< (?:FAILURE|ERROR)!$/,
      (name) => tally.failing(name),
    ],
    [/^\[INFO\] No tests to run\.$/, () => tally.count({})],
    [/^\[INFO\] Scanning for projects/, tally.reopen],
    [/^\[INFO\] BUILD SUCCESS$/, tally.close],
    [/^\[INFO\] BUILD FAILURE$|^\[ERROR\] Failed to execute goal /, tally.fail],
    [/^\[[A-Z]+\]/, tally.endMessage],
  ],
};
