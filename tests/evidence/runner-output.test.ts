// Recorded output of each runner, whole and with its start cut off.
import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { RUNNERS, testRunOf } from "../../src/core/runners/index.ts";
import { resultsIn } from "../../src/core/runners/output.ts";
import { resultsOfRun } from "../../src/features/evidence/checks/results.ts";
import { anyText, holds } from "../support/property.ts";
import { ROOT, Sandbox } from "../support/sandbox.ts";

const recordingsOf = (runner) =>
  Object.fromEntries(
    readFileSync(`${ROOT}/tests/fixtures/runners/${runner}.txt`, "utf8")
      .split(/^##### /m)
      .slice(1)
      .map((part) => {
        const [, name, exit, output] = /^(\S+), exit (\d+)\n(.*)/s.exec(part);
        return [name, { exit: Number(exit), output }];
      }),
  );
const runnerOf = (command) => testRunOf(command.split(" ")).runner;
const countsOf = ({ counts }) =>
  counts && [counts.passed, counts.failed, counts.skipped, counts.unit ?? []].flat().join(" ");

/** The failing test's name, part of its message, and any counts that differ from the usual ones. */
const EXPECTED = {
  bun: ["fail.test.ts > sum > adds", "Received: 1"],
  cargo: ["adds", "right: 2"],
  ctest: ["sum", "got 1, want 2", { pass: "2 0 2" }],
  deno: ["./fail.ts > adds", "got 1, want 2"],
  dotnet: ["Shop.SumTest.Adds", "Expected: 2"],
  gradle: ["SumTest.adds", "AssertionError", { pass: undefined, skipped: undefined, zero: undefined }],
  maven: ["SumTest.adds", "expected:<2> but was:<1>"],
  minitest: ["SumTest#test_adds", "Actual: 1"],
  mix: ["test adds (SumTest)", "assert 1 == 2"],
  nextest: ["shop adds", "right: 2", { skipped: "0 0 3" }],
  phpunit: ["SumTest::testAdds", "1 is identical to 2"],
  playwright: ["fail.spec.js › sum › adds", "Received: 1"],
  rspec: ["sum adds", "got: 1"],
  swift: ["SumTests.testAdds", "XCTAssertEqual failed"],
  go: [
    "shop/f TestAdds/small",
    "got 1, want 2",
    { pass: "2 0 0 package", fail: "1 1 0 package", zero: "0 0 0 package" },
  ],
  jest: ["t/fail.test.js › sum › adds", "Received: 1"],
  mocha: ["sum > adds", "1 == 2"],
  node: ["sum > adds", "1 == 2"],
  pytest: ["test_fail.py::test_adds", "assert 1 == 2"],
  unittest: ["fail_.Sum.test_adds", "1 != 2"],
  vitest: ["t/fail.test.js > sum > adds", "expected 1 to be 2"],
};
const USUAL = { pass: "2 0 1", fail: "1 1 0", skipped: "0 0 1", zero: "0 0 0" };
const LATER_LINES = "Checked 12 files in 9ms. No fixes applied.\nok\nPASS\nDone in 1.2s\n";

describe.each(RUNNERS.map(({ name, commands }) => [name, runnerOf(`${commands[0]} test`)]))("%s", (name, runner) => {
  const recordings = recordingsOf(name);
  const [failing, message, counts] = EXPECTED[name];

  test("its tests are counted, whether or not it is known to have run", () => {
    for (const [kind, expected] of Object.entries({ ...USUAL, ...counts }))
      for (const runners of [[runner], []])
        expect([kind, countsOf(resultsIn(recordings[kind].output, runners))]).toEqual([kind, expected]);
  });

  test("only a run with a passing test closes as passed, whatever follows it", () => {
    for (const [kind, { exit, output }] of Object.entries(recordings)) {
      // Where the counts are in reports, those tell whether any test ran.
      const isPass = (runner.reports ? exit === 0 : kind.startsWith("pass")) && !/json|quiet|vstest/.test(kind);
      if (kind === "fail-coverage") continue;
      for (const text of [output, output + LATER_LINES])
        expect([kind, resultsIn(text, [runner]).closing === "passed"]).toEqual([kind, isPass]);
    }
    expect(resultsIn(recordings.fail.output, [runner]).closing).toBe("failed");
  });

  test("no end of a failing run's output closes as passed", () => {
    for (const [kind, { exit, output }] of Object.entries(recordings)) {
      const lines = exit === 0 ? [] : output.split("\n");
      const hasBlindSpot = kind === "fail-coverage" && name !== "vitest";
      for (const at of lines.keys())
        for (const runners of hasBlindSpot ? [[{ ...runner, hasBlindSpot }]] : [[runner], []]) {
          const end = lines.slice(at).join("\n") + LATER_LINES;
          expect([kind, end, resultsIn(end, runners).closing]).not.toEqual([kind, end, "passed"]);
        }
    }
  });

  test("each sample of a failure spoils a pass", () => {
    for (const line of runner.failureLines)
      expect([line, resultsIn(`${recordings.pass.output}${line}\n`, [runner]).closing]).not.toEqual([line, "passed"]);
  });

  test("a failing test has one name in every format, and its message", () => {
    for (const kind of ["fail", "fail-verbose", "fail-json", "fail-spec", "fail-quiet", "fail-vstest"].filter(
      (kind) => recordings[kind],
    ))
      expect(resultsIn(recordings[kind].output, [runner]).failures).toEqual([
        { name: failing, message: expect.stringContaining(message) },
      ]);
  });
});

test.each([
  ["go test", "pass", 2],
  ["go test", "pass-verbose", 5],
  ["bun test", "pass", 5],
  ["bun test", "pass", 3],
  ["jest", "pass", 5],
  ["vitest", "pass", 5],
  ["pytest", "pass", 2],
  ["node --test", "pass", 8],
])("the end of what %s prints (%s, %d lines) proves a pass, unless what ran it then fails", (command, kind, count) => {
  const runner = runnerOf(command);
  const end = recordingsOf(runner.name)
    [kind].output.split("\n")
    .slice(-count - 1)
    .join("\n");
  expect(resultsIn(end, [runner]).closing).toBe("passed");
  expect(resultsIn(end.replace(/^/gm, "@shop/a:test: "), [runner]).closing).toBe("passed");
  expect(resultsIn(`${end}make: *** [Makefile:2: test] Error 1\n`, [runner]).closing).toBeUndefined();
  expect(resultsIn(end, [runner, runnerOf("cargo test")]).closing).toBeUndefined();
});

test("a floor under coverage is found in the settings and in the command", async () => {
  await using box = new Sandbox({ model: false });
  const closing = (command, count) => {
    const runner = runnerOf(command);
    const lines = recordingsOf(runner.name).pass.output.split("\n");
    return resultsIn(lines.slice(-count - 1).join("\n"), [runner], box.path("a")).closing;
  };
  const all = () => [closing("bun test", 20), closing("jest", 5), closing("jest", 20), closing("pytest", 2)];
  expect(all()).toEqual(["passed", "passed", "passed", "passed"]);
  expect(closing("pytest --cov-fail-under 90", 2)).toBeUndefined();
  box.write("bunfig.toml", "[test]\ncoverageThreshold = 0.9");
  box.write("a/jest.config.js", "module.exports = { coverageThreshold: {} }");
  box.write(".coveragerc", "[report]\nfail_under = 90");
  expect(all()).toEqual([undefined, undefined, "passed", undefined]);
});

test.each([
  ["go test -v -count=1 -race -timeout 5m -p 4 --cover ./... -coverprofile=c.out", "go test ./...", true],
  ["go test ./... -run=TestA -count 1", "go test ./... -run TestA", false],
  ["go test -short ./...", "go test -short ./...", false],
  ["go test -tags integration ./...", "go test -tags integration ./...", true],
  ["go test .", "go test .", false],
  ["go test", "go test", false],
  ["bun test --timeout 30000 --bail=2 --reporter=dots .", "bun test", true],
  ["bun test --watch", "bun test --watch", false],
  ["bun test -t sum", "bun test -t sum", false],
  ["node --test-reporter spec --import tsx --test", "node --test --import tsx", true],
  ["node --test a.js", "node --test a.js", false],
  ["vitest run --reporter dot --maxWorkers=2 --coverage.enabled", "vitest", true],
  ["vitest list", "vitest list", false],
  ["vitest --watch", "vitest --watch", false],
  ["jest -i --ci --maxWorkers 2 --watchAll=false", "jest", true],
  ["jest --listTests", "jest --listTests", false],
  ["jest -u", "jest -u", false],
  ["py.test -xvs -ra -n auto --tb short -p no:cacheprovider --cov shop --cov-report=xml", "pytest", true],
  ["pytest --cov -k sum", "pytest -k sum", false],
  ["pytest --co -q", "pytest --co", false],
  ["unittest discover -v", "unittest", true],
  ["mocha -R dot --timeout 100 --exit", "mocha", true],
  ["cargo +nightly t --locked --workspace -- --test-threads 1 --nocapture", "cargo test --workspace", true],
  ["cargo test --no-run", "cargo test --no-run", false],
  ["cargo nextest run --no-fail-fast -j 2 --workspace", "cargo nextest run --workspace", true],
  ["mvnw -B -ntp -T 1C clean verify", "mvn verify", true],
  ["mvn test -Dtest=SumTest -Dstyle.color=never", "mvn test -Dtest SumTest", false],
  ["gradlew clean test --console plain --no-daemon", "gradle test", true],
  ["gradle :a:test --tests SumTest", "gradle :a:test --tests SumTest", false],
  ["gradle test --dry-run", "gradle test --dry-run", false],
  ["ctest -j 4 --output-on-failure --test-dir build", "ctest --test-dir build", false],
  ["dotnet test -v q --logger:trx -c Release", "dotnet test -c Release", true],
  ["dotnet test --no-build", "dotnet test --no-build", false],
  ["rspec -fd --seed 1 spec", "rspec spec", true],
  ["rails test -v", "rake test", true],
  ["php vendor/bin/phpunit --colors=never --stop-on-failure", "phpunit", true],
  ["mix test --stale", "mix test --stale", false],
  ["deno test -A --allow-net=localhost --parallel", "deno test", true],
  ["playwright test --workers 1 --list", "playwright test --list", false],
  ["swift test --parallel", "swift test", true],
  ["cargo test -p a", "cargo test -p a", false],
])("%s comes to %s", (command, words, isWhole) => {
  expect(testRunOf(command.split(" "))).toMatchObject({ words: words.split(" "), isWhole });
});

test("other commands of the same programs run no tests", () => {
  for (const command of [
    "go vet ./...",
    "bun run test",
    "node a.js",
    "cargo build",
    "mvn package -DskipTests",
    "gradle build -x test",
    "gradle assemble",
    "",
  ])
    expect([command, testRunOf(command.split(" "))]).toEqual([command, undefined]);
});

test("a flag that can fail a passing run is told apart", () =>
  expect(testRunOf(["go", "test", "-v", "-race", "./..."]).demands).toEqual(["-race"]));

test("no mix of the runners' lines and any text gives a negative count, or unbounded failures", () => {
  const lines = RUNNERS.flatMap(({ name }) =>
    Object.values(recordingsOf(name)).flatMap(({ output }) => output.split("\n")),
  );
  const line = fc.oneof({ arbitrary: fc.nat(lines.length - 1).map((at) => lines[at]), weight: 9 }, anyText);
  holds(
    fc.property(fc.array(line, { size: "medium" }), (mixed) => {
      const { counts, closing } = resultsIn(mixed.join("\n"));
      expect(Math.min(counts?.passed ?? 0, counts?.failed ?? 0, counts?.skipped ?? 0)).toBeGreaterThanOrEqual(0);
      if (closing === "passed") expect([counts.passed > 0, counts.failed]).toEqual([true, 0]);
    }),
    150,
  );
  const many = Array.from({ length: 500 }, (_, at) => `error: no\n(fail) t${at}`).join("\n");
  expect(resultsIn(many, [runnerOf("bun test")]).failures).toHaveLength(100);
});

test("Gradle's tests are counted from the reports that it wrote, or left as they were", async () => {
  await using box = new Sandbox({ model: false });
  const { pass, "pass-again": again, zero, fail } = recordingsOf("gradle");
  const results = ({ output }, startedAt) =>
    resultsOfRun({ runners: [runnerOf("gradle test")], output, cwd: box.repo, startedAt });
  const suite = (body) =>
    `<testsuite name="a"><testcase classname="SumTest" name="adds">${body}</testcase></testsuite>`;
  box.write("build/test-results/test/TEST-a.xml", suite(""));
  box.write("apps/b/build/test-results/test/TEST-a.xml", suite("<skipped/>"));
  box.write(".worktrees/c/build/test-results/test/TEST-a.xml", suite("<failure/>"));
  const later = Date.now() + 60_000;
  const passed = { counts: { passed: 1, failed: 0, skipped: 1 }, closing: "passed", failures: [] };
  expect([await results(pass, 0), await results(again, later)]).toEqual([passed, passed]);
  expect(await results(zero, later)).toEqual({ counts: { passed: 0, failed: 0, skipped: 0 }, failures: [] });
  box.write("build/test-results/test/TEST-a.xml", suite('<failure message="was &lt;1&gt;">trace</failure>'));
  expect((await results(fail, 0)).failures).toEqual([{ name: "SumTest.adds", message: "was <1>" }]);
  box.write("build/test-results/test/TEST-a.xml", suite("").slice(0, -12));
  expect((await results(pass, 0)).closing).toBeUndefined();
});

test("pytest's tests of one name in two files keep their own messages", () => {
  const section = (text) => `____ test_adds ____\n_ _ _ _ _\nE   ${text}\n`;
  const summary = "FAILED a.py::test_adds - fi...\nFAILED b.py::test_adds - se...\n";
  expect(resultsIn(section("first") + section("second") + summary, [runnerOf("pytest")]).failures).toEqual([
    { name: "a.py::test_adds", message: "first" },
    { name: "b.py::test_adds", message: "second" },
  ]);
});
