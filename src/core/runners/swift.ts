import type { RunnerDefinition } from "./runner.ts";

/** XCTest runs first and Swift Testing after it. Each sums up only its own tests, so both must be in view. */
export const swift: RunnerDefinition = {
  name: "swift",
  reads: "swift",
  failureLines: ["Test Suite 'All tests' failed at", "✘ Test run with 1 test failed after 0.1 seconds with 1 issue."],
  commands: ["swift test"],
  flags: {
    plain: "-v -q --verbose --quiet --parallel --no-parallel --enable-code-coverage",
    valued: "-j --jobs --num-workers --xunit-output",
  },
  manifest: /Package\.swift/,
  finds: (folder) => ({ "swift-test": folder.text("Package.swift").includes(".testTarget") && "swift test" }),
  rules(tally) {
    let [isTotalNext, sawXcTest, isParallel] = [false, false, false];
    /** Since the last summary, which counts assertions where it could count tests. */
    let since = { failed: 0, skipped: 0 };
    const sumUp = (total: number, hasFailed: boolean): void => {
      tally.countOutOf(total, { ...since, failed: Math.max(since.failed, Number(hasFailed)) });
      since = { failed: 0, skipped: 0 };
      tally.isClosed = sawXcTest;
    };
    const nameOf = (name: string): string => name.replace(/^-\[(?:\w+\.)?(\w+) (\w+)\]$/, "$1.$2");
    return [
      [/^\S+:\d+: error: (-\[[^\]]+\]|[\w.]+) : (.*)/, (name, text) => tally.failing(nameOf(name), [text])],
      [/^\S+ +Test (\S.*?) recorded an issue (?:with |at \S+ )(.*)/, (name, text) => tally.failing(name, [text])],
      [/^Test Case '.*' failed \(|^\S+ +Test (?!run with).* failed after /, () => since.failed++],
      [/^\S+ +Test .* skipped(?:\.$|: )/, () => since.skipped++],
      [
        /^Test Suite '(?:All|Selected) tests' (passed|failed) at/,
        (word) => {
          [isTotalNext, sawXcTest] = [true, true];
          if (word === "failed") tally.fail();
        },
      ],
      [
        /^\s*Executed (\d+) tests?, with (?:(\d+) tests? skipped and )?(\d+) failures? /,
        (total, skipped, failures) => {
          if (!isTotalNext) return;
          isTotalNext = false;
          since.skipped = Number(skipped);
          if (isParallel) tally.count({ passed: -Number(total) });
          sumUp(Number(total), failures !== "0");
        },
      ],
      // In parallel, XCTest names each test and sums up only those that fail.
      [
        /^\[\d+\/\d+\] Testing \S+\/\S+$/,
        () => {
          isParallel = true;
          tally.count({ passed: 1 });
        },
      ],
      [/^\S+ +Test run started\.$/, tally.reopen],
      [
        /^\S+ +Test run with (\d+) tests? (?:in \d+ suites? )?(passed|failed) after /,
        (total, word) => sumUp(Number(total), word === "failed"),
      ],
      [/^error: (?:fatalError|Exited with|Process .* exited with|no tests found)/, tally.fail],
    ];
  },
};
