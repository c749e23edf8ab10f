import { expect, test } from "bun:test";
import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { BROKEN_SUM, withChecks } from "../support/checked-project.ts";
import { BINARY, until } from "../support/sandbox.ts";
import { MINUTE, TeamProject } from "../support/team-project.ts";

const run = (box, ...flags) => box.as(null, "task", "integrate", "run", ...flags);
const head = (box, ref = "main") => box.git("rev-parse", ref).trim();

test("a run moves no branch, and the task is integrated once someone merges it", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  await box.create("next", "--depends-on", "api");
  box.commitIn(box.repo, { "docs/d.md": "two\n" });
  const base = head(box);
  const { code, item, ref } = await run(box);
  expect([code, item.state, head(box)]).toEqual([0, "verified", base]);
  expect(await box.ready()).toEqual([]);
  const [entry, checked] = (await box.json(["ledger", "log"])).entries;
  expect(entry.facts).toEqual({
    task: "api",
    commit: head(box, "task/api"),
    base,
    merged: head(box, ref),
    outcome: "passed",
    runs: [checked.seq],
  });
  expect(checked.facts).toMatchObject({ tests: { passed: 2 }, snapshot: { head: item.merged_commit, dirty: {} } });
  expect(box.git("worktree", "list")).not.toContain("_merge");
  box.git("merge", "--ff-only", ref);
  expect(await box.ready()).toEqual(["next"]);
});

test("--advance moves the base, but never over someone's uncommitted work", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  box.write("api/a.ts", "mine\n");
  expect(await run(box, "--advance")).toMatchObject({ code: 1, advanced: false, item: { state: "verified" } });
  expect(box.read("api/a.ts")).toBe("mine\n");
  box.git("restore", ".");
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
  expect([box.read("api/a.ts"), await box.stateOf("api")]).toEqual(["two\n", "integrated"]);
  expect((await box.json(["task", "show", "api", "--diff"])).diff).toContain("-one\n+two");
});

test("a conflict or a failed check returns the task to its owner, and the queue goes on", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  const workspace = await box.queue("t", "sum", "src", { "src/sum.ts": BROKEN_SUM });
  box.commitIn(box.repo, { "api/a.ts": "three\n" });
  const base = head(box);
  expect(await run(box, "--advance")).toMatchObject({ code: 1, outcome: "conflict", conflicts: ["api/a.ts"] });
  expect(await run(box, "--advance")).toMatchObject({ code: 1, outcome: "failed" });
  expect(head(box)).toBe(base);
  expect((await box.call("s", "Read", { file_path: "x" })).context).toContain("conflicts with main in api/a.ts");
  expect((await box.call("t", "Read", { file_path: "x" })).context).toContain("1 failed");
  box.commitIn(workspace, { "src/sum.ts": BROKEN_SUM.replace("a - b", "b + a") });
  await box.as("t", "task", "complete", "sum");
  await box.as("t", "task", "integrate", "enqueue", "sum");
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
});

test("with no check nothing is shown; only a person may give a command, or vouch", async () => {
  await using box = new TeamProject({}, { bare: true });
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  expect(await run(box, "--advance")).toMatchObject({ code: 2, outcome: "unobserved", advanced: false });
  const enqueue = ["task", "integrate", "enqueue", "api", "--verify-command", "grep -q two api/a.ts"];
  expect(await box.refusal("s", ...enqueue)).toBe("bad_usage");
  await box.json(enqueue);
  expect(await run(box)).toMatchObject({ code: 0 });
  const pass = ["task", "integrate", "pass", "2", "--evidence", "Squashed in a pull request"];
  expect(await box.refusal("s", ...pass)).toBe("needs_person");
  await box.json(pass);
  expect(await box.stateOf("api")).toBe("integrated");
});

test("one item is active at a time, and a silent integrator's is released", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  await box.as("i", "task", "integrate", "claim");
  expect(await box.refusal("j", "task", "integrate", "run")).toBe("queue_busy");
  expect(await box.refusal("j", "task", "integrate", "fail", "1", "--error", "No")).toBe("owner_mismatch");
  await box.age(31 * MINUTE);
  expect(await box.as("j", "task", "integrate", "claim")).toMatchObject({ id: 1 });
  await box.as("j", "task", "integrate", "fail", "1", "--error", "Lacks a test");
  expect(await box.json(["task", "show", "api"])).toMatchObject({ state: "active", blocker: "Lacks a test" });
});

test("a killed run's item is released at once, and its worktree cleared", async () => {
  const check = '[checks.slow]\nrun = "sh slow.sh"';
  // Its first run lasts as long as the sandbox.
  const slow = 'test -e "$HOME/began" || { touch "$HOME/began"; while test -e "$HOME/began"; do sleep 0.2; done; }';
  await using box = new TeamProject({ ...withChecks(check), "slow.sh": slow }, { env: { RUTTER_TRUST: "1" } });
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  const child = Bun.spawn([BINARY, "task", "integrate", "run"], { cwd: box.repo, env: box.env });
  await until(() => existsSync(`${box.home}/began`), "the check has begun");
  expect(await box.stateOf("api")).toBe("integrating");
  child.kill("SIGKILL");
  await child.exited;
  expect(await box.stateOf("api")).toBe("completed");
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
});

test("only the task's own, latest work can be queued, and only into its base", async () => {
  await using box = new TeamProject();
  const workspace = await box.start("s", "api", "api", "--worktree");
  box.commitIn(workspace, { "api/a.ts": "two\n" });
  box.git("worktree", "remove", workspace);
  expect(await box.refusal("s", "task", "complete", "api", "--in-place")).toBe("not_in_place");
  expect(await box.as("s", "task", "complete", "api")).toMatchObject({ commit: head(box, "task/api") });
  const enqueue = (...flags) => box.refusal("s", "task", "integrate", "enqueue", "api", ...flags);
  expect([await enqueue("--commit", "main"), await enqueue("--base-ref", "task/api")]).toEqual(["bad_ref", "bad_ref"]);
  box.git("worktree", "add", "--quiet", workspace, "task/api");
  box.commitIn(workspace, { "api/a.ts": "three\n" });
  expect([await enqueue(), await enqueue("--commit", "task/api")]).toEqual(["branch_moved", undefined]);
  box.commitIn(workspace, { "api/a.ts": "four\n" });
  expect(await run(box, "--advance")).toMatchObject({
    code: 2,
    item: { detail: expect.stringContaining("has moved") },
  });

  await box.start("t", "web", "web");
  box.write("web/w.ts", "two\n");
  expect(await box.refusal("t", "task", "complete", "web")).toBe("uncommitted");
  box.git("branch", "task/old");
  await box.create("old");
  expect(await box.refusal("u", "task", "claim", "old", "--worktree")).toBe("branch_exists");
});

test("a base that is being rebased stays put, and one that is checked out nowhere moves", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  box.git("-c", "sequence.editor=sed -i.bak s/^pick/edit/", "rebase", "--quiet", "--interactive", "HEAD~1");
  expect(await run(box, "--advance")).toMatchObject({ code: 1, advanced: false });
  box.git("rebase", "--abort");
  box.git("switch", "--quiet", "--detach");
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
  expect(head(box)).toBe(head(box, "task/api"));
});

test("workspace packages, editable installs and submodules are the merge's own", async () => {
  const checks = {
    node: `bun -e 'import { v } from "@own/lib"; import "other"; process.exit(v)'`,
    python: ".venv/bin/python -c 'import lib, other; exit(lib.v)'",
    activated: "python -c 'import lib, other; exit(lib.v)'",
    submodule: "grep -q one sub/api/a.ts",
  };
  const config = Object.entries(checks).map(([name, line]) => `[checks.${name}]\nrun = ${JSON.stringify(line)}`);
  const code = (v) => ({ "lib/index.js": `export const v = ${v};\n`, "lib/lib.py": `v = ${v}\n` });
  await using box = new TeamProject({
    ...code(0),
    ...withChecks(config.join("\n")),
    ".gitignore": "node_modules/\n.venv/\n__pycache__/\n",
  });
  await using source = new TeamProject();
  box.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", source.repo, "sub");
  box.commit();
  box.write("node_modules/other/index.js", "");
  mkdirSync(box.path("node_modules/@own"));
  symlinkSync("../../lib", box.path("node_modules/@own/lib"));
  Bun.spawnSync(["python3", "-m", "venv", "--without-pip", box.path(".venv")]);
  const [packages] = new Bun.Glob("lib/*/site-packages").scanSync({ cwd: box.path(".venv"), onlyFiles: false });
  box.write(`.venv/${packages}/__editable__.lib.pth`, `${box.path("lib")}\n`);
  box.write(`.venv/${packages}/other.py`, "");
  Object.assign(box.env, {
    RUTTER_TRUST: "1",
    VIRTUAL_ENV: box.path(".venv"),
    PATH: `${box.path(".venv/bin")}:${box.env.PATH}`,
  });

  await box.queue("s", "bad", "lib", code(7));
  const { item } = await run(box, "--advance");
  expect(item.detail.match(/^\w+ \w+:|exit \d+/gm).sort()).toEqual([
    ...Array(3).fill("exit 7"),
    "failed activated:",
    "failed node:",
    "failed python:",
    "passed submodule:",
  ]);
  await box.queue("t", "good", "api", { "api/a.ts": "two\n" });
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
  expect(box.read("node_modules/@own/lib/index.js")).toContain("0");
});
