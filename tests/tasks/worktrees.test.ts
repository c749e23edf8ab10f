import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { TRUSTED, withChecks } from "../support/checked-project.ts";
import { TeamProject } from "../support/team-project.ts";

const land = (box) => box.ask(["task", "integrate", "run", "--advance"]);
const branches = (box) => box.git("branch", "--format=%(refname:short)", "--list", "task/*").trim();
const tidied = async (box, ...flags) => (await box.json(["task", "tidy", ...flags])).tidied;

test("a worktree gets the ignored files that .worktreeinclude names, and outlives a clean of the checkout", async () => {
  const include = "\ufeff# Settings\r\n.env*\r\nconfig/\r\nnotes.txt\r\n";
  await using box = new TeamProject({
    ".gitignore": ".env*\nconfig/\ndata/\nnode_modules/\n",
    ".worktreeinclude": include,
  });
  for (const file of [".env", "api/.env.local", "config/deep/key", "data/big", "notes.txt"]) box.write(file, file);
  chmodSync(box.path(".env"), 0o600);
  const workspace = await box.start("s", "api", "api", "--worktree");
  box.write(`${workspace}/api/draft.ts`, "draft");
  box.git("clean", "--quiet", "-ffdx");
  const there = ["api/draft.ts", ".env", "api/.env.local", "config/deep/key", "data/big", "notes.txt"];
  expect(there.filter((file) => existsSync(join(workspace, file)))).toEqual(there.slice(0, 4));
  expect(statSync(`${workspace}/.env`).mode & 0o777).toBe(0o600);
});

test("the setup runs in a task's worktree and in the queue's, once it is trusted", async () => {
  const config = `[worktree]\nsetup = 'mkdir dist && cp "$RUTTER_MAIN_CHECKOUT/api/a.ts" dist'\n`;
  await using box = new TeamProject({
    ...withChecks(config),
    "src/built.test.ts": 'import "../dist/a.ts";',
    "api/a.ts": "",
  });
  await box.create("early");
  const { workspace: early, remarks } = await box.json(["task", "claim", "early", "--worktree"]);
  expect([existsSync(`${early}/dist`), remarks]).toEqual([false, [expect.stringContaining("`rutter trust`")]]);
  await box.queue("s", "web", "web", { "web/w.ts": "two\n" });
  expect(await land(box)).toMatchObject({ code: 2, item: { detail: expect.stringContaining("`rutter trust`") } });
  await box.json(["trust"]);
  expect(existsSync(`${await box.start("t", "docs", "docs", "--worktree")}/dist/a.ts`)).toBe(true);
  await box.json(["task", "integrate", "enqueue", "web"]);
  expect(await land(box)).toMatchObject({ code: 0, advanced: true });
});

test.each([
  ["its setup", withChecks('[worktree]\nsetup = "echo No space; exit 3"'), "exited 3 in a new worktree.\n    No space"],
  ["its checkout", { ".gitattributes": "*.md filter=absent" }, "filter"],
])("a claim that fails in %s leaves nothing behind", async (_, files, cause) => {
  await using box = new TeamProject(files, TRUSTED);
  for (const setting of ["required true", "clean cat", "smudge false"])
    await box.sh(`git config filter.absent.${setting}`);
  const before = await box.create("api");
  expect((await box.as("s", "task", "claim", "api", "--worktree")).error.message).toContain(cause);
  expect((await box.json(["task", "list"])).tasks).toEqual([before]);
  const [folder] = new Bun.Glob(".local/share/rutter/worktrees/*")
    .scanSync({ cwd: box.home, onlyFiles: false, absolute: true, dot: true })
    .filter((path) => !path.endsWith(".gitignore"));
  expect([branches(box), box.git("worktree", "list").trim().split("\n").length, readdirSync(folder)]).toEqual([
    "",
    1,
    [],
  ]);
});

test("a task's base is the branch that it was claimed from, and never another task's", async () => {
  await using box = new TeamProject();
  const cwd = box.path("../release");
  box.git("worktree", "add", "--quiet", "-b", "release", cwd);
  box.commitIn(cwd, { "docs/release.md": "" });
  for (const id of ["one", "two"]) await box.create(id);
  const one = await box.json(["task", "claim", "one", "--worktree"], { cwd });
  const two = await box.json(["task", "claim", "two", "--worktree"], { cwd: one.workspace });
  expect([one.base_ref, two.base_ref]).toEqual(Array(2).fill("refs/heads/release"));
  expect(existsSync(`${two.workspace}/docs/release.md`)).toBe(true);
});

test("after it lands, a worktree stays while anything in it exists nowhere else, or anyone is in it", async () => {
  await using box = new TeamProject({
    ".gitignore": "dist/\nout/\n.env\n*.log\n__pycache__/\n",
    ".worktreeinclude": ".env",
  });
  box.write(".env", "A=1");
  const workspace = await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  for (const file of ["dist/a.js", "api/__pycache__/a.pyc", "debug.log"]) box.write(join(workspace, file), "made");
  await using visitor = Bun.spawn(["sleep", "600"], { cwd: `${workspace}/api` });
  expect((await land(box)).tidied).toEqual([
    { task: "api", worktree: workspace, branch: "task/api", reason: `Process ${visitor.pid} is in it.` },
  ]);
  visitor.kill();
  await visitor.exited;

  const reasonAfter = async (change, undo) => {
    await box.sh(change, workspace);
    const [{ reason }] = await tidied(box);
    await box.sh(undo, workspace);
    return reason;
  };
  for (const file of ["out/results.csv", "trial.log", "idea.md"])
    expect(await reasonAfter(`mkdir -p out; echo > ${file}`, `rm ${file}`)).toBe(`Only it has ${file}.`);
  expect(await reasonAfter("echo A=2 > .env", "printf A=1 > .env")).toBe("Only it has .env.");
  const hide = "git update-index --assume-unchanged web/w.ts; echo two > web/w.ts";
  expect(await reasonAfter(hide, "echo one > web/w.ts")).toBe("Only it has web/w.ts.");
  expect(await reasonAfter("git switch -qd; git commit -qm More --allow-empty", "git switch -q task/api")).toContain(
    "on no branch",
  );
  await box.event("t", "SessionStart", { source: "startup" });
  await box.agentRuns("t", `cd ${workspace} && ls`);
  expect((await tidied(box))[0].reason).toMatch(/^The agent .* is in it/);
  await box.agentRuns("t", "ls");

  expect(await tidied(box)).toEqual([{ task: "api", worktree: null, branch: null, reason: null }]);
  expect([existsSync(workspace), branches(box), await tidied(box)]).toEqual([false, "", []]);
});

test("a cancelled task's commits stay, and are said to, until a person discards them", async () => {
  await using box = new TeamProject();
  const idle = await box.start("t", "web", "web", "--worktree");
  expect((await box.run(["task", "cancel", "web"])).stdout).toContain("Removed the worktree and branch of web.");
  box.commitIn(await box.start("s", "api", "api", "--worktree"), { "api/a.ts": "two\n" });
  expect((await box.run(["task", "cancel", "api"])).stdout).toContain(
    "api leaves the branch task/api. It has commits that its base lacks.",
  );
  expect((await box.run(["status"])).stdout).toContain("api is over, with a worktree or branch left");
  expect(await box.refusal("s", "task", "tidy", "api", "--discard")).toBe("needs_person");
  expect([existsSync(idle), branches(box)]).toEqual([false, "task/api"]);
  await tidied(box, "api", "--discard");
  expect(branches(box)).toBe("");
});

test("a worktree inside the checkout, as earlier releases made them, is taken up, lands and goes", async () => {
  await using box = new TeamProject();
  const workspace = box.path(".worktrees/api");
  box.write(".worktrees/.gitignore", "*\n");
  box.git("worktree", "move", await box.start("s", "api", "api", "--worktree"), workspace);
  using db = new Database(join(box.state, "tasks.db"));
  db.run("UPDATE task SET workspace = ?", [workspace]);
  await box.as("s", "task", "release", "api");
  expect(await box.as("t", "task", "claim", "api", "--worktree")).toMatchObject({ workspace });
  box.commitIn(workspace, { "api/a.ts": "two\n" });
  await box.as("t", "task", "complete", "api");
  await box.json(["task", "integrate", "enqueue", "api"]);
  expect([(await land(box)).advanced, existsSync(workspace), branches(box)]).toEqual([true, false, ""]);
});

test("a new clone at the same path leaves the old one's worktree alone", async () => {
  await using box = new TeamProject();
  const old = await box.start("s", "api", "api", "--worktree");
  box.write(`${old}/api/draft.ts`, "draft");
  await box.json(["service", "stop"]);
  await box.sh("git clone -q repo again && rm -rf repo && mv again repo", box.base);
  expect(await box.start("t", "api", "api", "--worktree")).toBe(`${old}+2`);
  await box.json(["task", "cancel", "api"]);
  expect([readdirSync(dirname(old)), box.read(`${old}/api/draft.ts`)]).toEqual([["api"], "draft"]);
});

const PYTHON = {
  ...withChecks('[checks.test]\nrun = "python3 -m unittest discover -s tests"'),
  ".gitignore": "__pycache__/\n",
  "src/shop/__init__.py": "v = 1\n",
  "tests/test_shop.py":
    "import unittest, shop\nclass T(unittest.TestCase):\n  def test(self): self.assertEqual(shop.v, 1)\n",
};
const finderOf = (name, path) => `import sys, importlib.util as u
${name} = {"shop": "${path}"}
class Finder:
  def find_spec(self, name, *_): return u.spec_from_file_location(name, ${name}[name] + "/__init__.py") if name in ${name} else None
sys.meta_path.append(Finder())`;

test.each([
  ["a path file", "failed", (src) => ({ "shop.pth": src })],
  [
    "setuptools' finder",
    "failed",
    (src) => ({ "shop.pth": "import __editable___shop", "__editable___shop.py": finderOf("MAPPING", `${src}/shop`) }),
  ],
  [
    "some other finder",
    "unobserved",
    (src) => ({ "shop.pth": "import hook", "hook.py": finderOf("PLACES", `${src}/shop`) }),
  ],
  [
    "a copy",
    "unobserved",
    (src) => ({
      "shop/__init__.py": "v = 1",
      "shop-1.dist-info/RECORD": "shop/__init__.py,,",
      "shop-1.dist-info/direct_url.json": JSON.stringify({ url: `file://${dirname(src)}`, dir_info: {} }),
    }),
  ],
])("Python that is installed from the main checkout by %s makes broken work %s", async (_, outcome, filesFor) => {
  await using box = new TeamProject(PYTHON, TRUSTED);
  const site = await box.sh("python3 -m site --user-site");
  for (const [file, text] of Object.entries(filesFor(box.path("src")))) box.write(join(site, file), text);
  expect(await box.outcome()).toBe("passed 0");
  const cwd = await box.queue("s", "shop", "src/shop", { "src/shop/__init__.py": "v = 22\n" });
  expect([(await box.ask(["check"], { cwd })).outcome, (await land(box)).outcome]).toEqual([outcome, outcome]);
});

test("the queue tests every package, whatever the checkout leaves out", async () => {
  await using box = new TeamProject();
  box.git("sparse-checkout", "set", "api");
  const workspace = await box.start("s", "sum", "src", "--worktree");
  box.git("-C", workspace, "sparse-checkout", "add", "src");
  box.commitIn(workspace, { "src/sum.ts": "export const sum = () => 0;\n" });
  await box.as("s", "task", "complete", "sum");
  await box.json(["task", "integrate", "enqueue", "sum"]);
  expect([(await land(box)).outcome, existsSync(box.path("src"))]).toEqual(["failed", false]);
});

test("two names in one agent's shell are two owners", async () => {
  await using box = new TeamProject();
  await box.start("s", "api", "api", "--owner", "a");
  for (const verb of ["claim", "complete", "release", "cancel"])
    expect(await box.refusal("s", "task", verb, "api", "--owner", "b")).toBe("owner_mismatch");
  expect(await box.as("s", "task", "claim", "api", "--owner", "a")).toMatchObject({ owner: "a", attempt: 1 });
  expect(await box.mayEdit("s", "api/a.ts")).toBe(true);
});

test("an agent that works by cd is seen in that worktree, which is not outside the project", async () => {
  await using box = new TeamProject();
  await box.create("api", "--scope", "api");
  const { workspace } = await box.json(["task", "claim", "api", "--worktree"]);
  await box.event("s", "SessionStart", { source: "startup" });
  await box.agentRuns("s", `cd ${workspace} && date > api/new.ts`);
  expect((await box.json(["control", "snapshot"])).agents).toMatchObject([{ workspace }]);
  expect((await box.call("s", "Bash", { command: `cd ${workspace} && date > web/w.ts` })).refused).toContain(
    "outside the scope",
  );
  const rulesOn = async (command) => (await box.ask(["guard", "explain", `cd ${workspace} && ${command}`])).rules;
  box.write(`${workspace}/dist/a.js`, "");
  expect([await rulesOn("rm -rf dist"), (await rulesOn("rm -rf ..")).length > 0]).toEqual([[], true]);
});
