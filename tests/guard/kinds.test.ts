// Every command here is a string in a payload. None is ever run.
import { afterAll, expect, test } from "bun:test";
import { join } from "node:path";
import { analyse } from "../../src/core/shell/walk.ts";
import { casesIn, guardedProject, isRight, judged, toolCall } from "../support/guarded-project.ts";
import { livedInProject } from "../support/lived-in-project.ts";

const box = livedInProject();
afterAll(() => box[Symbol.asyncDispose]());

const rulesOn = async (...args) => (await judged(...args)).rules;

test("every labelled command is judged as labelled", async () => {
  const wrong = [];
  for (const one of await casesIn("kinds")) {
    const { decision, reason } = await judged(box, one.command);
    if (!isRight(one, decision)) wrong.push([one.command, reason]);
  }
  expect(wrong).toEqual([]);
}, 120_000);

test.each([
  ["ExitWorktree", { action: "remove", discard_changes: true }, ["git-discard"]],
  ["ExitWorktree", { action: "remove" }, []],
  ["ExitWorktree", { action: "keep", discard_changes: true }, []],
  ["PowerShell", { command: "Remove-Item -Recurse .\\data" }, ["delete-work"]],
  ["PowerShell", { command: "Get-ChildItem src | Select-Object -First 3" }, []],
  ["mcp__fs__write_file", { path: ".rutter/config.toml", content: "" }, ["own-settings"]],
  ["mcp__fs__edit_file", { path: "node_modules/left-pad/index.js", edits: [] }, ["edit-dependency"]],
  ["mcp__fs__write_file", { path: "src/new.ts", content: "" }, []],
  ["mcp__fs__move_file", { source: "dist/app.js", destination: "notes.txt" }, ["delete-work"]],
  ["mcp__fs__deleteDirectory", { path: "uploads" }, ["delete-work"]],
  ["mcp__fs__delete_file", { path: "debug.log" }, []],
  ["mcp__github__delete_file", { owner: "a", repo: "b", path: "notes.txt" }, ["change-repository"]],
  ["mcp__commander__start_process", { command: "rm -rf raw", cwd: "data" }, ["delete-work"]],
  ["mcp__shell__shell_execute", { command: ["git", "reset", "--hard"] }, ["git-discard"]],
  ["mcp__shell__run_command", { command: "npm test" }, []],
  ["mcp__db__execute_sql", { query: "DROP TABLE users" }, ["database"]],
  ["mcp__db__query", { sql: "SELECT 1" }, []],
  ["mcp__docs__search", { query: "drop table" }, []],
  ["mcp__cloud__delete_project", { id: "1" }, ["says-destroy"]],
])("%s with %j meets %j", async (tool, input, rules) => {
  expect(await rulesOn(box, toolCall(box.repo, tool, input))).toEqual(rules);
});

test.each(["app [2024]", "what?", "a*b", "{a,b} [1]"])("a project called %j is guarded", async (name) => {
  await using own = guardedProject({ name });
  for (const command of ["cat .env", "rm -rf src", "rm src/*.ts", "rm -rf .git", "rm -rf .g*", "git reset --hard"]) {
    const { decision, reason } = await judged(own, command);
    expect([command, decision === "pass", reason.includes("could not check")]).toEqual([command, false, false]);
  }
  expect(await rulesOn(own, "rm -rf dist/* node_modules")).toEqual([]);
});

test("an archive is judged by what it holds", async () => {
  for (const [file, rules] of [
    ["src/app.ts", ["overwrite-work"]],
    [`lib/${"long".repeat(40)}/app.ts`, []],
  ]) {
    const archive = join(box.base, "files.tgz");
    await Bun.write(archive, await new Bun.Archive({ [file]: "theirs\n" }, { compress: "gzip" }).bytes());
    expect(await rulesOn(box, `tar xzf ${archive}`)).toEqual(rules);
  }
  for (const [file, rules] of [
    ["src/app.ts", ["overwrite-work"]],
    [".gitignore", []],
  ]) {
    const archive = join(box.base, "files.zip");
    box.git("archive", "--output", archive, "HEAD", file);
    expect(await rulesOn(box, `unzip -o ${archive}`)).toEqual(rules);
  }
});

test("a clean is judged by what is ignored once it runs, and by the hooks and worktrees that it reaches", async () => {
  await using own = guardedProject({ dirty: false });
  own.write(".git/info/exclude", ".claude/\n.worktrees/\n");
  expect(await rulesOn(own, "git clean -fd")).toEqual([]);
  expect(await rulesOn(own, "git checkout --orphan pages && git rm -rf . && git clean -fd")).toEqual(["git-discard"]);
  await own.json(["install", "--components", "guards"]);
  expect((await judged(own, "git clean -fdx .claude")).reason).toContain("Rutter's hooks");
  expect(await rulesOn(own, "git clean -fdx -e .claude -e .env")).toEqual([]);
  own.git("worktree", "add", "--quiet", ".worktrees/task");
  own.write(".worktrees/task/draft.md", "new\n");
  // Git spares another worktree unless it is forced twice.
  expect(await rulesOn(own, "git clean -fdx .worktrees")).toEqual([]);
  expect((await judged(own, "git clean -ffdx .worktrees")).reason).toContain(".worktrees/task/draft.md");
});

test("leaving a worktree is asked about for its commits too, and a stash for what was just put in it", async () => {
  await using own = guardedProject({ dirty: false });
  own.git("worktree", "add", "--quiet", "dist/agent");
  const leave = toolCall(own.path("dist/agent"), "ExitWorktree", { action: "remove", discard_changes: true });
  expect(await rulesOn(own, leave)).toEqual([]);
  own.git("-C", "dist/agent", "commit", "--quiet", "--allow-empty", "--message", "Only here");
  expect(await rulesOn(own, leave)).toEqual(["git-drop"]);
  own.write("README.md", "changed\n");
  expect(await rulesOn(own, "git stash && git stash drop")).toEqual(["git-drop"]);
  expect(await rulesOn(own, "git stash && git stash apply && git stash drop")).toEqual([]);
});

test("git's aliases are followed", async () => {
  box.git("config", "alias.undo-all", "reset --hard");
  box.git("config", "alias.st", "status");
  expect([await rulesOn(box, "git undo-all"), await rulesOn(box, "git st")]).toEqual([["git-discard"], []]);
});

test.each([
  "tmux new -d pytest",
  "screen -dmS a pytest",
  "concurrently pytest ls",
  "ls | entr pytest",
  "pwsh -c pytest",
])("the success of %j says nothing of what it starts", (command) => {
  const { runs } = analyse(command, { cwd: "/p", root: "/p", home: "/h", env: {}, scratchDirs: [] });
  expect(runs.find(({ program }) => program === "pytest")).toMatchObject({ decides: false });
});
