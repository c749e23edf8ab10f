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

const weakenings = async (box) =>
  (await box.json(["report"])).files.flatMap(({ path, weakened }) =>
    weakened.map(({ detail }) => `${path}: ${detail}`),
  );

test("each file has the checks that read it, and no others", async () => {
  const config = `[checks]
    test.run = "npm test"
    types.run = "tsc --noEmit"
    lint.run = "eslint --ignore-pattern src/made src"
    flows.run = "actionlint"
    go = { run = "go test ./...", dir = "api" }
    one.run = "go vet ./cmd"
    py = { run = "pytest tests/unit", dir = "py" }
    data = { schema = "deploy/schema.json", files = "deploy/*.yaml" }
    own.run = "./tools/verify.sh tools/list.csv ."
    told = { run = "./tools/other", inputs = ["db"] }`;
  const readers = {
    "src/a.ts": "test types lint",
    "src/made/b.ts": "test types",
    "scripts/c.ts": "test",
    "src/__snapshots__/a.snap": "test",
    "package-lock.json": "test types lint",
    "eslint.config.json": "lint",
    ".github/workflows/ci.yml": "flows",
    ".github/dependabot.yml": "",
    "api/a.go": "go",
    "api/go.sum": "go",
    "api/inner/go.mod": "",
    "api/inner/b.go": "",
    "stray.go": "",
    "cmd/a.go": "one",
    "cmd/deep/b.go": "",
    "py/lib.py": "py",
    "py/tests/unit/test_a.py": "py",
    "py/tests/slow/test_b.py": "",
    "src/billing.py": "",
    "deploy/app.yaml": "data",
    "deploy/Dockerfile": "",
    "tools/verify.sh": "own",
    "tools/list.csv": "own",
    "db/001.sql": "told",
    "db/README.md": "told",
  };
  await using box = new CheckedProject({ ...withChecks(config), "tsconfig.json": '{"include": ["src"]}' });
  for (const path of [...Object.keys(readers), "README.md", "docs/a.png"]) box.write(path, "");
  const { files, prose } = await box.json(["report"]);
  expect(Object.fromEntries(files.map(({ path, checks }) => [path, checks.join(" ")]))).toEqual(readers);
  expect(prose).toEqual(["README.md", "docs/a.png"]);
  const called = async (path) => (await box.json(["preflight", path])).checks.map(({ name }) => name);
  expect([await called("api/a.go"), await called("README.md")]).toEqual([["go", "own"], []]);
});

test("prose fails no gate, an unread file does, and so does a failing check that reads neither", async () => {
  await using box = new CheckedProject({
    "src/data.test.ts": testsOf('test("data", () => expect(require("./data.json")).toBe(1));'),
    "src/data.json": "1",
  });
  const gate = async (name) => (await box.ask(["report", "--fail-on", name])).code;
  box.write("README.md", "New");
  expect(await gate("any")).toBe(0);
  box.write(".github/workflows/ci.yaml", "on: [push");
  expect([await box.outcome(), await gate("failed"), await gate("unverified")]).toEqual(["passed 0", 0, 1]);
  box.write("src/data.json", "2");
  expect([await box.outcome(), await gate("failed")]).toEqual(["failed 1", 1]);
});

test("a file that the coverage lists with no line run is not verified", async () => {
  await using box = new CheckedProject(
    {
      ...withChecks('[checks.test]\nrun = "bun test && cp made lcov.info"\nlcov = "lcov.info"'),
      made: "SF:src/sum.ts\nDA:1,1\nSF:src/idle.ts\nDA:1,0\n",
    },
    TRUSTED,
  );
  for (const path of ["src/sum.ts", "src/idle.ts"]) box.write(path, `${SUM}\n`);
  expect([await box.outcome(), await box.states()]).toEqual([
    "passed 0",
    { "src/idle.ts": "dark", "src/sum.ts": "verified" },
  ]);
});

test("a config that takes from the merge base's checks says what it takes", async () => {
  await using box = new CheckedProject({ "package.json": '{"scripts": {"test": "bun test", "lint": "eslint ."}}' });
  const after = async (toml) => {
    box.write(".rutter/config.toml", `[checks]\n${toml}`);
    return (await weakenings(box)).map((line) => line.replace(".rutter/config.toml: the check ", ""));
  };
  expect(await after('test.run = "npm test"')).toEqual(["lint (npm run lint) is no longer run"]);
  expect(await after('all = { run = "npm run lint && bun test", timeout = 9 }')).toEqual([]);
  expect(await after('test.run = "bun test a"\nlint = { run = "eslint .", inputs = "src" }')).toEqual([
    "test runs bun test a in place of npm test",
    "lint rests on fewer files",
  ]);
  await after('more.run = "ruff check"');
  box.commit();
  box.git("branch", "--force", "main");
  rmSync(box.path(".rutter/config.toml"));
  box.write("bunfig.toml", '[test]\nroot = "none"');
  expect(await weakenings(box)).toEqual([
    ".rutter/config.toml: the check more (ruff check) is no longer run",
    "bunfig.toml: how the tests or checks are run has changed",
  ]);
});

test("weakenings do not cancel out, though a skipped test may move", async () => {
  const skipped = (text) => text.replace("test(", "test.skip(");
  const marked = (name, mark = "") => `${mark}def test_${name}():\n    run("${name}")\n`;
  await using box = new CheckedProject({
    "test_a.py": marked("a"),
    "test_b.py": marked("b", "@pytest.mark.xfail\n"),
    "src/sum.test.ts": testsOf(skipped(ZERO), ADDS),
    "src/old.test.ts": testsOf(skipped('test("moves", () => expect(1).toBe(1));')),
  });
  box.write("test_a.py", marked("a", "@pytest.mark.skip\n") + marked("c"));
  rmSync(box.path("test_b.py"));
  box.write("new_test.go", "func TestNew(t *testing.T) {\n\tt.Skip()\n\treturn\n}\n");
  box.write("src/sum.test.ts", testsOf(ZERO, skipped(ADDS)));
  box.git("mv", "src/old.test.ts", "src/new.test.ts");
  expect(await weakenings(box)).toEqual([
    "src/sum.test.ts: 1 test newly skipped or focused",
    "test_a.py: 1 test newly skipped or focused",
    "test_b.py: 1 test deleted",
  ]);
});

test("the Markdown opens with its verdict, and gathers files that have the same to say", async () => {
  await using box = new CheckedProject();
  const markdown = async () => (await box.run(["report", "--format", "markdown"])).stdout;
  for (const name of "abcdef") box.write(`src/${name}.ts`, "");
  await box.outcome();
  expect(await markdown()).toMatch(/^### Verified: all 6 changed files\n[\s\S]*<summary>6 verified files/);
  box.write("src/sum.ts", BROKEN_SUM);
  await box.outcome();
  const text = await markdown();
  expect(text).toStartWith("### Failing: test fails; 7 of 7 changed files not verified\n");
  expect(text).toMatch(/Failing tests[\s\S]*\| test \| `[^`]*adds` \| .*Expected: 3/);
  expect(text).toContain("| failed | 7 files, listed below | test fails |");
});

test("what the queue proved counts in the report on that content, and on no other", async () => {
  await using box = new CheckedProject({}, TRUSTED);
  await box.json(["task", "create", "a", "More"]);
  const { workspace } = await box.json(["task", "claim", "a", "--worktree"]);
  await Bun.write(`${workspace}/src/more.ts`, SUM);
  box.git("-C", workspace, "add", "--all");
  box.git("-C", workspace, "commit", "--quiet", "--message", "More");
  for (const args of [
    ["complete", "a"],
    ["integrate", "enqueue", "a"],
    ["integrate", "run", "--advance"],
  ])
    await box.json(["task", ...args], { cwd: args[0] === "complete" ? workspace : box.repo });
  expect(await box.json(["report"])).toMatchObject({
    counts: { verified: 1 },
    checks: [{ by: "queue", reason: expect.stringContaining("It ran in the integration queue") }],
  });
  box.write("src/more.ts", "");
  expect(await box.states()).toEqual({ "src/more.ts": "dark" });
});
