import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { BROKEN_SUM, TRUSTED, withChecks } from "../support/checked-project.ts";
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
  expect(box.git("worktree", "list")).not.toContain("temporary");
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
  const results = [{ outcome: "conflict", conflicts: ["api/a.ts"] }, { outcome: "failed" }];
  expect(await run(box, "--advance")).toMatchObject({ code: 1, ...results[0], results });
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
  const work = head(box, "task/api");
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
  expect(head(box)).toBe(work);
});

/** Its check notes each run, and fails on a file that holds "bad". */
function counting(files = {}, more = "") {
  const check = 'echo >> "$HOME/runs"; ! grep -r bad parts';
  const config = withChecks(`[checks.test]\nrun = "sh check.sh"\n${more}`);
  const box = new TeamProject({ ...config, "check.sh": check, "parts/none": "", ...files }, TRUSTED);
  return Object.assign(box, { runs: () => box.read(`${box.home}/runs`).length });
}
const statesOf = ({ results }) => Object.fromEntries(results.map(({ item }) => [item.task, item.state]));
const queueParts = async (box, texts) => {
  for (const [at, text] of texts.entries())
    await box.queue(`s${at}`, `t${at}`, `parts/${at}`, { [`parts/${at}`]: text });
};

test("eight sound tasks land in one run of the checks, even if they were first only verified", async () => {
  await using box = counting();
  await queueParts(box, Array(8).fill("good"));
  expect(Object.values(statesOf(await run(box)))).toEqual(Array(8).fill("verified"));
  const { stdout } = await box.run(["task", "integrate", "run", "--advance"]);
  expect(stdout).toContain("t0, t1, t2, t3, t4, t5, t6, t7 are integrated");
  expect([box.runs(), box.git("ls-files", "parts").split("\n").length]).toEqual([1, 10]);
  expect([box.git("branch", "--list", "task/*"), box.git("for-each-ref", "refs/rutter")]).toEqual(["", ""]);
});

test("one bad task among eight is found by bisection, and only it goes back", async () => {
  await using box = counting();
  await queueParts(box, Array(8).fill("good").with(5, "bad"));
  const ran = await run(box, "--advance");
  expect(ran).toMatchObject({ code: 1, item: { task: "t5", detail: expect.stringContaining("parts/5:bad") } });
  expect(Object.values(statesOf(ran))).toEqual(Array(8).fill("passed").with(5, "failed"));
  // All, the base, three halvings, and the two that came after it.
  expect([box.runs(), existsSync(box.path("parts/5")), box.read("parts/7")]).toEqual([6, false, "good"]);
});

test("work that is reopened does not land with the items that it was verified with", async () => {
  await using box = counting();
  await queueParts(box, ["good", "rejected"]);
  await run(box);
  await box.json(["task", "reopen", "t1", "Not like that"]);
  expect(statesOf(await run(box, "--advance"))).toEqual({ t0: "passed" });
  expect(existsSync(box.path("parts/1"))).toBe(false);
});

test("a base that fails already is said to, with what a worktree lacks, and a task that mends it lands", async () => {
  await using box = counting({ "check.sh": "test -e dist/built || test -e parts/1" });
  box.write("dist/built", "");
  await queueParts(box, ["good"]);
  const { code, item } = await run(box, "--advance");
  expect([code, await box.stateOf("t0")]).toEqual([2, "completed"]);
  expect(item.detail).toMatch(
    /^main itself does not pass.*no fault of the task.\nA new worktree lacks the ignored dist\//,
  );
  await box.queue("s1", "t1", "parts/1", { "parts/1": "" });
  expect(await run(box, "--advance")).toMatchObject({ code: 0, advanced: true });
});

test("a found check that fails on the base can be changed, and is not laid at a task's door", async () => {
  const part = (name, text) => ({
    [`${name}/package.json`]: '{"packageManager": "bun@1", "scripts": {"test": "bun test"}}',
    [`${name}/one.test.ts`]: `import { test } from "bun:test";\ntest("one", () => { ${text} });\n`,
  });
  await using box = new TeamProject({ ...part("api", ""), ...part("web", "throw 1;") }, { bare: true });
  await box.queue("s", "docs", "docs", { "docs/d.md": "two\n" });
  await box.queue("t", "broken", "api", part("api", "throw 1;"));
  expect((await run(box)).results.map(({ item }) => [item.state, item.detail])).toEqual([
    ["unobserved", expect.stringContaining("`rutter check init`")],
    ["failed", expect.stringMatching(/Not its fault.*: web:test.\nIt was merged after docs.\n.*merge main into it/)],
  ]);
});

test("a task is not complete while its own merge has left a conflict in the changelog", async () => {
  await using box = new TeamProject({ "CHANGES.md": "Changes\n=======\n" });
  const workspace = await box.start("s", "api", "api", "--worktree");
  box.commitIn(workspace, { "CHANGES.md": "Changes\n=======\n- Mine\n" });
  box.commitIn(box.repo, { "CHANGES.md": "Changes\n=======\n- Theirs\n" });
  await box.sh("git merge main; git commit -qam Merge", workspace);
  expect(await box.refusal("s", "task", "complete", "api")).toBe("unresolved");
  box.commitIn(workspace, { "CHANGES.md": "Changes\n=======\n- Mine\n- Theirs\n" });
  expect(await box.as("s", "task", "complete", "api")).toMatchObject({ state: "completed" });
});

test("a source file that no check reads is unobserved, and holds back no other task", async () => {
  await using box = new TeamProject();
  await box.queue("s", "script", "tools", { "tools/deploy.py": "def (:\n" });
  await box.queue("t", "docs", "docs", { "docs/d.md": "two\n" });
  const ran = await run(box, "--advance");
  expect(ran).toMatchObject({ code: 2, item: { detail: expect.stringContaining("No check reads tools/deploy.py") } });
  expect(statesOf(ran)).toEqual({ script: "unobserved", docs: "passed" });
});

test("every task may add to a changelog or a shared path, and the changelog keeps all entries", async () => {
  const log = (entry) => `# Changes\r\n\r\n${entry}- First\r\n`;
  await using box = counting({ "CHANGES.md": log(""), "index.txt": "" }, '[tasks]\nshared = ["index.txt"]');
  for (const id of ["a", "b"]) await box.create(id, "--scope", `parts/${id}`, "--scope", "CHANGES.md");
  for (const id of ["a", "b"]) {
    const { workspace } = await box.as(id, "task", "claim", id, "--worktree");
    for (const file of ["CHANGES.md", "index.txt"]) expect(await box.mayEdit(id, `${workspace}/${file}`)).toBe(true);
    expect([await box.mayEdit(id, `${workspace}/docs/history.md`), await box.mayEdit(id, "CHANGES.md")]).toEqual([
      false,
      false,
    ]);
    box.commitIn(workspace, { "CHANGES.md": log(`- By ${id}\r\n`), ...(id === "b" && { "index.txt": "b" }) });
  }
  for (const id of ["a", "b"]) {
    await box.as(id, "task", "complete", id);
    await box.json(["task", "integrate", "enqueue", id]);
  }
  expect(await run(box, "--advance")).toMatchObject({ code: 0 });
  expect([box.read("CHANGES.md"), box.read("index.txt")]).toEqual([log("- By a\r\n- By b\r\n"), "b"]);
});

test.each([
  ['[tasks.lockfiles]\n"Cargo.lock" = "ls parts > Cargo.lock"', "passed", "0\n1\nnone\n"],
  ["", "failed", "0\n\n\n\n\n\n\n"],
])("a lockfile that two tasks changed is never merged as text, given %p", async (config, state, text) => {
  await using box = counting({ "Cargo.lock": "\n".repeat(7) }, config);
  // Git could merge these two.
  for (const [at, lock] of [`0${"\n".repeat(7)}`, `${"\n".repeat(6)}1\n`].entries()) {
    await box.queue(`s${at}`, `t${at}`, "**", { [`parts/${at}`]: "", "Cargo.lock": lock });
    await box.age(31 * MINUTE);
  }
  expect(statesOf(await run(box, "--advance"))).toEqual({ t0: "passed", t1: state });
  expect(box.read("Cargo.lock")).toBe(text);
});

test("--watch lands what is queued while it runs, until it is stopped", async () => {
  await using box = counting();
  const args = [BINARY, "task", "integrate", "run", "--watch", "--advance"];
  await using child = Bun.spawn(args, { cwd: box.repo, env: box.env, stderr: "pipe" });
  // It begins before there is any task, or a store for one.
  await child.stderr.getReader().read();
  for (const id of ["a", "b"]) {
    await box.queue(id, id, `parts/${id}`, { [`parts/${id}`]: "good" });
    await until(async () => (await box.stateOf(id)) === "integrated", `${id} has landed`);
  }
  child.kill("SIGINT");
  expect([await child.exited, await child.stdout.text()]).toEqual([0, "Stopped after 2 items.\n"]);
});

test("a merge by hand is seen by whatever looks next, queued or not", async () => {
  await using box = new TeamProject();
  await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  box.commitIn(await box.start("t", "web", "web", "--worktree"), { "web/w.ts": "two\n" });
  await box.as("t", "task", "complete", "web");
  box.git("merge", "--quiet", "--no-edit", "task/api", "task/web");
  const { parts, needs } = await box.json(["status"]);
  expect(parts.find(({ name }) => name === "tasks").summary).toBe("2 integrated");
  expect(needs.find(({ part }) => part === "tasks")).toMatchObject({ command: "rutter task tidy" });
});

test("what a merge brings in is no stray, and what a task adds beside it is", async () => {
  await using box = new TeamProject();
  const workspace = await box.start("s", "api", "api", "--worktree");
  box.commitIn(workspace, { "api/a.ts": "mine\n" });
  await box.queue("t", "web", "web", { "web/w.ts": "two\n" });
  await box.start("u", "docs", "docs", "--worktree");
  box.commitIn(box.repo, { "api/a.ts": "theirs\n", "docs/d.md": "two\n" });
  const git = "git -c user.name=T -c user.email=t@example.com";
  for (const line of [
    `${git} merge main`,
    `echo both > api/a.ts && git add -A && ${git} commit -qm Both`,
    `${git} merge task/web`,
  ])
    expect((await box.agentRuns("s", `cd ${workspace} && ${line}`)).context).toBeFalsy();
  expect(
    (
      await box.agentRuns(
        "s",
        `cd ${workspace} && node ${box.write("../move.js", 'Reflect.apply(require("fs").renameSync, null, ["docs/d.md", "e.md"])')}`,
      )
    ).context,
  ).toContain("not yours");
  box.commitIn(workspace, {});
  expect((await box.as("s", "task", "complete", "api")).error.message).toContain("change docs/d.md, e.md, outside");
});
