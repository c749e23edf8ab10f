import { JVM_ENDINGS, type RunnerDefinition } from "./runner.ts";
import { countsIn } from "./tally.ts";

const TESTING_TASK = /^(?:[\w:-]*:)?(?!compile|assemble|clean)(?:check|build|test|test\w*Test|[a-z]\w*Tests?)$/;

export const gradle: RunnerDefinition = {
  name: "gradle",
  reads: JVM_ENDINGS,
  failureLines: ["BUILD FAILED in 1s"],
  reports: "build/test-results/*/TEST-*.xml",
  commands: ["gradle", "gradlew"],
  flags: {
    plain:
      "-q -i -d -s -S -w --quiet --info --debug --warn --stacktrace --full-stacktrace --daemon --no-daemon --offline --parallel --no-parallel --continue --fail-fast --rerun --rerun-tasks --build-cache --no-build-cache --configuration-cache --no-configuration-cache --refresh-dependencies --no-scan",
    valued: "--console --max-workers --warning-mode",
    shaped: /^clean(?:Test)?$/,
  },
  respell: (args) =>
    args.some((arg) => TESTING_TASK.test(arg)) && !/(?:-x|--exclude-task) test(?: |$)/.test(args.join(" "))
      ? args
      : undefined,
  whole: /^(?:(?:test|check|build) )+$/,
  manifest: /(?:build|settings)\.gradle(?:\.kts)?/,
  finds: (folder) => ({
    // With both, Maven runs the same tests.
    "gradle-test":
      folder.isTopOf("settings.gradle", "settings.gradle.kts", "build.gradle", "build.gradle.kts") &&
      !folder.has("pom.xml") &&
      folder.needsTests(/src\/\w*[tT]est\//) &&
      folder.runnable(folder.has("gradlew") && "./gradlew test", "gradle test"),
  }),
  rules: (tally) => [
    [/^> Task \S*:(\w+) (?:UP-TO-DATE|FROM-CACHE)$/, (task) => tally.keptReports.add(task)],
    [/^([\w.$]+ > .*) FAILED$/, (name) => tally.failing(name.replace(" > ", "."))],
    [/^(\d+) tests? completed, (\d.*)/, (total, text) => tally.countOutOf(total, countsIn(text))],
    [/^BUILD SUCCESSFUL in \d/, tally.close],
    [/^BUILD FAILED in \d|^FAILURE: Build /, tally.fail],
  ],
};
