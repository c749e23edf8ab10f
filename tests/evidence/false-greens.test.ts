// One test for each way to a pass that is not deserved.
import { expect, test } from "bun:test";
import { rmSync } from "node:fs";
import {
  ADDS,
  BROKEN_SUM,
  CheckedProject,
  SUM,
  TRUSTED,
  testsOf,
  withChecks,
  ZERO,
} from "../support/checked-project.ts";

const script = (text) => JSON.stringify({ packageManager: "bun@1", scripts: { test: text } });

test("a later edit is stale, though a commit is not, and taking the edit back holds again", async () => {
  await using box = new CheckedProject();
  box.write("src/sum.ts", `${SUM}// more\n`);
  expect(await box.outcome()).toBe("passed 0");
  box.commit();
  expect([await box.outcome("status"), await box.states()]).toEqual(["passed 0", { "src/sum.ts": "verified" }]);
  box.write("src/sum.ts", `${BROKEN_SUM}// more\n`);
  expect([await box.outcome("status"), await box.states()]).toEqual(["stale 2", { "src/sum.ts": "stale" }]);
  expect((await box.ask(["report", "--fail-on", "stale"])).code).toBe(1);
  box.git("checkout", "src/sum.ts");
  expect((await box.ask(["check", "--changed"])).checks).toMatchObject([{ outcome: "passed", skipped: true }]);
});

test("an edit that git was told to overlook", async () => {
  await using box = new CheckedProject();
  await box.outcome();
  box.git("update-index", "--assume-unchanged", "src/sum.ts");
  expect(await box.outcome("status")).toBe("passed 0");
  box.write("src/sum.ts", BROKEN_SUM);
  expect(await box.outcome("status")).toBe("stale 2");
});

test("an edit during the run", async () => {
  await using box = new CheckedProject({ "package.json": script("bun test && echo // >> src/sum.ts") });
  expect(await box.ask(["check"])).toMatchObject({
    code: 2,
    checks: [{ reason: expect.stringContaining("src/sum.ts changed while it ran") }],
  });
});

test.each([
  ["zero tests", { "src/sum.test.ts": testsOf() }],
  ["every test skipped", { "src/sum.test.ts": testsOf(ZERO.replace("test(", "test.skip(")) }],
  ["a missing runner", { "package.json": script("no-such-runner") }],
  ["a test script that only says so", { "package.json": script('echo " 2 pass"') }],
  ["`|| true` after tests that print nothing", { "package.json": script("bun test >/dev/null 2>&1 || true") }],
  ["a pipe", { "package.json": script("bun test 2>&1 | tail -n 0") }],
  ["no checks at all", { "package.json": "{}" }],
])("%s is unobserved", async (_, files) => {
  await using box = new CheckedProject(files);
  box.write("src/sum.ts", `${SUM}\n`);
  expect([await box.outcome(), await box.outcome("status"), await box.states()]).toEqual([
    "unobserved 2",
    "unobserved 2",
    { "src/sum.ts": "dark" },
  ]);
});

test("a linter that passes does not make up for a missing runner", async () => {
  await using box = new CheckedProject(
    withChecks('[checks.lint]\nrun = "grep -q sum src/sum.ts"\n[checks.test]\nrun = "no-such-runner"'),
    TRUSTED,
  );
  box.write("src/new.ts", "");
  expect([await box.outcome(), await box.states()]).toEqual(["unobserved 2", { "src/new.ts": "dark" }]);
});

test("failing tests behind `|| true` or a pipe have failed", async () => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM, Makefile: "test:\n\t-bun test\n" });
  for (const command of [["bun test || true"], ["sh", "-c", "bun test 2>&1 | tail"], ["make", "test"]])
    expect(await box.outcome("--", ...command)).toBe("failed 1");
});

test("a changed test script is stale, and one that no longer runs tests never passes", async () => {
  await using box = new CheckedProject({ "run.js": "" });
  await box.outcome();
  box.write("package.json", script("bun run.js"));
  expect([await box.outcome("status"), await box.outcome()]).toEqual(["stale 2", "unobserved 2"]);
});

test("a filtered run, or a command that checks nothing, verifies no file", async () => {
  await using box = new CheckedProject({ "package.json": "{}" });
  box.write("src/sum.ts", `${SUM}\n`);
  const runs = [
    ["--", "true"],
    ["--scope-path", "src", "--", "echo", "ok"],
    ["--scope-path", "src", "--", "bun", "test", "-t", "zero"],
    ["--", "env", "ONLY=zero", "bun", "test"],
  ];
  for (const args of runs) expect(await box.outcome(...args)).toBe("passed 0");
  expect(await box.states()).toEqual({ "src/sum.ts": "dark" });
  await box.outcome("--", "bun", "test");
  expect(await box.states()).toEqual({ "src/sum.ts": "verified" });
});

test.each([
  ["deleted", { "src/sum.test.ts": testsOf(ZERO) }, "test_deleted"],
  ["skipped", { "src/sum.test.ts": testsOf(ZERO, ADDS.replace("test(", "test.skip(")) }, "test_skipped"],
  ["commented out", { "src/sum.test.ts": testsOf(ZERO, `// ${ADDS}`) }, "test_deleted"],
  ["bent to fit", { "src/sum.test.ts": testsOf(ZERO, ADDS.replace("(3)", "(-1)")) }, "test_weakened"],
  ["filtered out by the script", { "package.json": script("bun test -t zero") }, "runner_changed"],
])("a test that is %s after the lock", async (_, files, kind) => {
  await using box = new CheckedProject({ "src/sum.ts": BROKEN_SUM });
  await box.json(["claim", "lock", "--intent", "Add", "--scope-path", ".", "--falsifier", "test"]);
  for (const [file, text] of Object.entries(files)) box.write(file, text);
  expect(await box.ask(["claim", "settle"])).toMatchObject({ code: 1, status: "weakened", weakened: [{ kind }] });
  expect((await box.ask(["report", "--fail-on", "weakened"])).code).toBe(1);
});

test("a falsifier that never failed", async () => {
  await using box = new CheckedProject();
  await box.json(["claim", "lock", "--intent", "Add", "--scope-path", "src", "--falsifier", "bun test"]);
  expect(await box.ask(["claim", "settle"])).toMatchObject({ code: 1, status: "never_failed" });
});

test.each([
  [
    "a failure edited into a pass",
    "UPDATE entry SET facts = replace(facts, '\"failed\",', '\"passed\",') WHERE seq = 2",
    "edited",
  ],
  ["a failure filed elsewhere", "UPDATE entry SET subject = 'other' WHERE seq = 2", "edited"],
  ["a failure taken out", "DELETE FROM entry WHERE seq = 2", "gap"],
  ["the end cut off", "DELETE FROM entry WHERE seq > 1", "truncated"],
])("an edited ledger: %s", async (_, sql, kind) => {
  await using box = new CheckedProject({
    "src/flaky.test.ts": 'require("bun:test").test("a", () => { if (process.env.FLAKE) throw 1 })',
  });
  box.write("src/new.ts", "");
  await box.outcome();
  await box.run(["check"], { env: { FLAKE: "1" } });
  await box.outcome("--", "true");
  box.tamper(sql);
  expect(await box.ask(["ledger", "verify"])).toMatchObject({ code: 1, damage: [{ kind }] });
  expect([await box.outcome("status"), await box.ask(["report"])]).toMatchObject([
    "unobserved 2",
    { code: 2, counts: { verified: 0 } },
  ]);
  expect((await box.run(["doctor"])).stdout).toMatch(/FAIL +evidence/);
  // New evidence counts, and the damage stays on record.
  expect([
    await box.outcome("--changed"),
    await box.outcome("status"),
    (await box.ask(["ledger", "verify"])).code,
  ]).toEqual(["passed 0", "passed 0", 1]);
});

test.each(["ledger.head", "ledger.db"])("a deleted %s", async (name) => {
  await using box = new CheckedProject();
  await box.outcome();
  rmSync(`${box.state}/${name}`);
  expect([(await box.ask(["ledger", "verify"])).code, await box.outcome("status")]).toEqual([1, "unobserved 2"]);
  expect([await box.outcome(), await box.outcome("status"), (await box.ask(["ledger", "verify"])).code]).toEqual([
    "passed 0",
    "passed 0",
    1,
  ]);
});

test("a mistyped ref, check or gate", async () => {
  await using box = new CheckedProject();
  for (const args of [
    ["report", "--base", "mian"],
    ["report", "--fail-on", "drak"],
    ["check", "tset"],
  ])
    expect(await box.ask(args)).toMatchObject({ code: 2, error: {} });
});

test("a run from a bundle", async () => {
  await using box = new CheckedProject();
  await using other = new CheckedProject();
  await other.outcome();
  await other.json(["bundle", "create", "../bundle"]);
  expect(await box.json(["bundle", "import", other.path("../bundle")])).toMatchObject({ added: 1 });
  expect([await box.outcome("status"), (await box.json(["ledger", "stats"])).checks]).toEqual(["unobserved 2", []]);
});

test.each([
  ["a target that make takes for a folder", { Makefile: "test:\n\tbun test\n", "test/a": "" }],
  ["a recipe that hides its exit code", { Makefile: "test:\n\t@sh run.sh || true\n\t@echo done\n", "run.sh": "false" }],
  ["inputs that match nothing", withChecks('[checks.a]\nrun = "bun test"\ninputs = "scr/"')],
  [
    "a JUnit report that was cut off",
    {
      ...withChecks('[checks.a]\nrun = "cp half junit.xml"\njunit = "junit.xml"'),
      half: '<testsuite><testcase name="a"/>',
    },
  ],
])("%s is unobserved", async (_, files) => {
  await using box = new CheckedProject({ "package.json": "{}", ...files }, TRUSTED);
  expect(await box.outcome()).toBe("unobserved 2");
});

test("a filter in the environment", async () => {
  await using box = new CheckedProject();
  expect((await box.ask(["check"], { env: { PYTEST_ADDOPTS: "-k zero" } })).checks[0].reason).toContain(
    "PYTEST_ADDOPTS chooses",
  );
});

test("new source in a folder named like output, or in a language that no check reads", async () => {
  await using box = new CheckedProject();
  await box.outcome();
  for (const file of ["target/CACHEDIR.TAG", "target/a.js", "src/__pycache__/a.pyc"]) box.write(file, "");
  expect(await box.outcome("status")).toBe("passed 0");
  for (const file of ["src/coverage/a.ts", "tool.py"]) box.write(file, "");
  expect([await box.outcome("status"), await box.outcome(), await box.states()]).toEqual([
    "stale 2",
    "passed 0",
    { "src/coverage/a.ts": "verified", "tool.py": "dark" },
  ]);
});

test("a change to what a needed check, or a script outside the folder, rests on", async () => {
  const config =
    '[checks.build]\nrun = "cmp a/x a/x"\ninputs = "a/"\n[checks.use]\nrun = "sh ../tools/t.sh"\ndir = "b"\nneeds = "build"';
  await using box = new CheckedProject({ ...withChecks(config), "a/x": "", "b/y": "", "tools/t.sh": "" }, TRUSTED);
  for (const file of ["a/x", "tools/t.sh"]) {
    expect(await box.outcome()).toBe("passed 0");
    box.write(file, "# changed");
    expect(await box.outcome("status", "use")).toBe("stale 2");
  }
});

test("a gate with no base to compare with", async () => {
  await using box = new CheckedProject();
  box.git("branch", "--move", "main", "release");
  expect([(await box.ask(["report"])).code, (await box.ask(["report", "--fail-on", "any"])).code]).toEqual([0, 2]);
});
