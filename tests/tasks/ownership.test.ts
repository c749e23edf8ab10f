import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { TeamProject } from "../support/team-project.ts";

describe("two agents in one checkout", () => {
  const box = new TeamProject({ "api/[id]/page.ts": "" });
  beforeAll(async () => {
    await box.start("s", "api", "api");
    await box.start("t", "web", "web/**/*.ts");
    box.write("web/w.ts", "uncommitted\n");
    box.write("web/new.ts", "uncommitted\n");
    symlinkSync("../web", box.path("api/link"));
  });
  afterAll(() => box[Symbol.asyncDispose]());

  test("each keeps to its scope, and one with no task to what is free", async () => {
    for (const [session, file, isAllowed] of [
      ["s", "api/new/file.ts", true],
      ["s", "api/[id]/page.ts", true],
      ["s", "web/w.ts", false],
      ["s", "api/link/w.ts", false],
      ["s", "docs/d.md", false],
      ["s", "dist/out.js", true],
      ["s", "../elsewhere.txt", true],
      ["u", "docs/d.md", true],
      ["u", "api/a.ts", false],
    ])
      expect([session, file, await box.mayEdit(session, file)]).toEqual([session, file, isAllowed]);
    expect(await box.mayEdit("s", "api/a.ts", { agent_id: "helper" })).toBe(true);
    expect(await box.mayEdit("s", "docs/d.md", { agent_id: "helper" })).toBe(false);
  });

  test.each([
    "echo x > web/w.ts",
    "cd web && sed -i s/a/b/ *.ts",
    "rm -rf web",
    "mv web/w.ts api/",
    "cp api/a.ts web/",
    "git rm web/w.ts",
    "git restore .",
    "git checkout -- web",
    "git reset --hard",
    "git stash",
    "git add -A",
    "git commit -am Work",
    "find . -name '*.ts' -delete",
    "find web -type f -exec sed -i s/a/b/ {} +",
    "npx prettier --write .",
    "touch web/z.ts",
    "git clean -fd",
    "python3 -c \"open('web/w.ts','w').write('')\"",
  ])("%s is refused, naming the owner", async (command) => {
    expect((await box.call("s", "Bash", { command })).refused).toMatch(
      /task web, which claude-code-t holds.*control message/,
    );
  });

  test.each([
    "cat web/w.ts > api/copy.ts",
    "npm test > test.log 2>/dev/null",
    "rm -rf dist && mkdir -p dist",
    "rm -f web/gone.ts",
    "find . -name '*.pyc' -delete",
    "git restore api",
    "git stash list",
    "git clean -fdX",
    "prettier --check .",
    "prettier --write api",
    "find . -name '*.ts' -exec sed -n 1p {} +",
    "git add api && git commit -m 'touch web/w.ts'",
    "git checkout -b other",
  ])("%s is allowed", async (command) => {
    expect((await box.call("s", "Bash", { command })).refused).toBeUndefined();
  });
});

test("a worktree is its task's alone, until the task is finished", async () => {
  await using box = new TeamProject();
  const workspace = await box.start("s", "api", "api", "--worktree");
  expect(box.git("status", "--porcelain")).toBe("");
  expect(await box.mayEdit("s", `${workspace}/api/a.ts`)).toBe(true);
  expect((await box.call("s", "Write", { file_path: box.path("api/a.ts") })).refused).toContain(
    `is done in ${workspace}`,
  );
  expect(await box.mayEdit("t", `${workspace}/docs/d.md`, { cwd: workspace })).toBe(false);
  const folder = workspace.replace(/\/api$/, "");
  for (const command of [`rm -rf ${folder}`, `rm -rf ${folder}/*`, "git worktree remove --force api"])
    expect([command, (await box.call("t", "Bash", { command })).refused]).toEqual([
      command,
      expect.stringContaining("the worktree of task api"),
    ]);
  expect((await box.call("t", "Bash", { command: "git clean -ffdx" })).refused).toBeUndefined();
  await box.as("s", "task", "complete", "api");
  for (const session of ["s", "t"]) expect(await box.mayEdit(session, `${workspace}/api/a.ts`)).toBe(true);
});

test("a task that a person claims for a worktree is held by whoever works there", async () => {
  await using box = new TeamProject();
  const cwd = await box.start(null, "api", "api", "--worktree");
  expect(await box.mayEdit("s", `${cwd}/api/a.ts`, { cwd })).toBe(true);
  expect(await box.mayEdit("s", `${cwd}/docs/d.md`, { cwd })).toBe(false);
  expect(await box.mayEdit("t", "api/a.ts")).toBe(false);
});

test("a write that could not be foreseen is named afterwards, may be tidied, and blocks completion", async () => {
  await using box = new TeamProject();
  const cwd = await box.start("s", "api", "api", "--worktree");
  box.write(`${cwd}/web/earlier.txt`, "not by this call\n");
  await box.call("s", "Bash", { command: "make fmt" }, { cwd });
  box.write(`${cwd}/docs/d.md`, "two\n");
  box.write(`${cwd}/stray.txt`, "two\n");
  const after = { cwd, hook_event_name: "PostToolUse", tool_response: {}, duration_ms: 600_000 };
  expect((await box.call("s", "Bash", { command: "make fmt" }, after)).context).toContain(
    "docs/d.md, stray.txt: outside the scope",
  );
  expect(
    (await box.call("s", "Bash", { command: "git restore docs && rm stray.txt" }, { cwd })).refused,
  ).toBeUndefined();
  expect(await box.refusal("s", "task", "complete", "api")).toBe("uncommitted");
  box.commitIn(cwd, {});
  expect(await box.refusal("s", "task", "complete", "api")).toBe("out_of_scope");
});

test("a subagent in a worktree of its own works there, under its parent's scope", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api");
  const cwd = box.path("../apart");
  box.git("worktree", "add", "--quiet", cwd);
  expect(await box.mayEdit("s", `${cwd}/api/a.ts`, { cwd, agent_id: "x" })).toBe(true);
  expect(await box.mayEdit("s", `${cwd}/docs/d.md`, { cwd, agent_id: "x" })).toBe(false);
});
