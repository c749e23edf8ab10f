import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { TRUSTED, withChecks } from "../support/checked-project.ts";
import { BINARY, until } from "../support/sandbox.ts";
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
  const inner = `${workspace}/.claude/worktrees/trial`;
  expect(await reasonAfter(`git worktree add -qd ${inner}`, `git worktree remove ${inner}`)).toContain("lies in it");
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
  box.git("-C", workspace, "sparse-checkout", "set", "api", "src");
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
  await using box = new TeamProject(withChecks('[checks.test]\nrun = "true"'));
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
  expect(await rulesOn("rm .rutter/config.toml")).toEqual(
    (await box.ask(["guard", "explain", "rm .rutter/config.toml"])).rules,
  );
  expect([await rulesOn("rm -rf dist"), (await rulesOn("rm -rf ..")).length > 0]).toEqual([[], true]);
});

test("a lesson and a rule reach a session in the main checkout that reads or edits in a worktree", async () => {
  const rule =
    '[guardrails.frozen]\nmessage = "Leave it."\ncheck = "protected-path"\non = ["api/a.ts"]\nlevel = "deny"\n';
  await using box = new TeamProject(withChecks(rule), { name: "my repo" });
  box.env.XDG_DATA_HOME = join(box.base, "my data");
  await box.json(["memory", "remember", "The route is cached.", "Clear it first.", "--file", "api/a.ts"]);
  const workspace = await box.start("s", "api", "api", "--worktree");
  const told = async (tool_name, tool_input) =>
    JSON.stringify((await box.event("s", "PreToolUse", { tool_name, tool_input }, "memory,guards,tasks")).output);
  const file_path = `${workspace}/api/a.ts`;
  expect(await told("Read", { file_path })).toContain("The route is cached.");
  expect(await told("Write", { file_path, content: "two\n" })).toContain("frozen");
  expect(await told("Bash", { command: `cd '${workspace}' && rm api/a.ts` })).toContain("frozen");
});

test("a claim that was killed in its setup is finished by the next", async () => {
  const setup = "test -e $HOME/pid || { echo $$ > $HOME/pid; exec sleep 600; }; mkdir dist";
  await using box = new TeamProject(withChecks(`[worktree]\nsetup = '${setup}'`), TRUSTED);
  await box.create("api");
  const claim = ["task", "claim", "api", "--worktree"];
  await using killed = Bun.spawn([BINARY, ...claim], { cwd: box.repo, env: box.env });
  const pid = await until(() => existsSync(`${box.home}/pid`) && Number(box.read(`${box.home}/pid`)), "the setup runs");
  killed.kill("SIGKILL");
  await killed.exited;
  await box.sh(`kill ${pid}; true`);
  const { workspace } = await box.json(claim);
  expect(existsSync(`${workspace}/dist`)).toBe(true);
  expect(await box.json(claim)).toMatchObject({ workspace });
});

test("beside a bare repository, worktrees borrow from the checkout in use, and none removes itself", async () => {
  await using box = new TeamProject({
    ".gitignore": ".env\n",
    ".worktreeinclude": ".env",
    "src/env.test.ts": 'import { readFileSync } from "node:fs";\nreadFileSync(".env");\n',
  });
  await box.sh("git clone -q --bare repo bare.git && git -C bare.git worktree add -q ../main main", box.base);
  box.repo = join(box.base, "main");
  box.write(".env", "A=1");
  const workspace = await box.queue("s", "api", "api", { "api/a.ts": "two\n" });
  box.write(`${workspace}/idea.md`, "Mine");
  expect([box.read(`${workspace}/.env`), (await land(box)).advanced]).toEqual(["A=1", true]);
  await box.json(["--project", workspace, "task", "tidy"]);
  expect(box.read(`${workspace}/idea.md`)).toBe("Mine");
});

const PACKAGES = { ".gitignore": "node_modules/\n", "package.json": "{}", "package-lock.json": "{}" };

test("what a generator writes among borrowed packages stays in its worktree", async () => {
  await using box = new TeamProject(PACKAGES);
  const generated = [".prisma/client/index.js", ".pnpm/client@1/node_modules/.prisma/client/index.js"];
  for (const file of generated) box.write(`node_modules/${file}`, "main");
  const workspace = await box.start("s", "api", "api", "--worktree");
  for (const file of generated) box.write(`${workspace}/node_modules/${file}`, "task");
  expect(generated.map((file) => box.read(`node_modules/${file}`))).toEqual(["main", "main"]);
});

test("a claim by a tool says how to install packages that are older than their lockfile", async () => {
  await using box = new TeamProject(PACKAGES);
  utimesSync(box.write("node_modules/.package-lock.json", "{}"), 1, 1);
  await box.create("api");
  await using mcp = await box.mcp({ args: ["--components", "tasks"] });
  const { content } = await mcp.client.callTool({ name: "task_claim", arguments: { id: "api", worktree: true } });
  expect(content[0].text).toContain("installed before its dependencies last changed. Run `npm ci");
});

test.each(["claude-code", "codex", "gemini-cli"])(
  "the doctor says when %s cannot reach the worktrees",
  async (harness) => {
    await using box = new TeamProject();
    for (const scope of [["--user"], []]) {
      await box.json(["install", "--harness", harness, "--components", "tasks", ...scope]);
      const advice = async () =>
        /may not edit[\s\S]*?`rutter (install .*?)`/.exec((await box.run(["doctor"])).stdout)?.[1];
      expect(await advice()).toBeUndefined();
      box.env.XDG_DATA_HOME = join(box.base, `data ${scope.length}`);
      await box.json((await advice()).split(" "));
      expect(await advice()).toBeUndefined();
    }
  },
);

test("what a person adds to Codex's sandbox table outlives an uninstall", async () => {
  await using box = new TeamProject();
  const [path, flags] = [join(box.home, ".codex/config.toml"), ["--harness", "codex", "--user"]];
  await box.json(["install", "--components", "tasks", ...flags]);
  box.write(path, box.read(path).replace("writable_roots = [", 'network_access = true\nwritable_roots = ["/data", '));
  await box.json(["install", "--components", "guards", ...flags]);
  await box.json(["uninstall", ...flags]);
  expect(Bun.TOML.parse(box.read(path))).toEqual({
    sandbox_workspace_write: { network_access: true, writable_roots: ["/data"] },
  });
});

test("a setup leaves alone the one environment that uv is told to use for the project", async () => {
  const setup = 'mkdir -p "$UV_PROJECT_ENVIRONMENT"';
  await using box = new TeamProject(withChecks(`[worktree]\nsetup = '${setup}'`), TRUSTED);
  box.env.UV_PROJECT_ENVIRONMENT = join(box.base, "environment");
  const workspace = await box.start("s", "api", "api", "--worktree");
  expect([`${workspace}/.venv`, box.env.UV_PROJECT_ENVIRONMENT].map(existsSync)).toEqual([true, false]);
});
