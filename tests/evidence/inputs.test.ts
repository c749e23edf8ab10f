// What a pass rests on, and what it outlasts.
import { expect, test } from "bun:test";
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { CheckedProject, TRUSTED, withChecks } from "../support/checked-project.ts";

const CHECK = '[checks.a]\nrun = "sh run.sh"\n';
const project = (files = {}, config = CHECK) =>
  new CheckedProject({ ...withChecks(config), "run.sh": "", ...files }, { bare: true, ...TRUSTED });

const reasonOf = async (box, ...args) => (await box.ask(["check", ...args])).checks[0].reason;

/** What a stale check names, or else its outcome. */
async function named(box) {
  const [{ outcome, reason }] = (await box.ask(["check", "status"])).checks;
  return outcome === "stale" ? /^It passed before (.*) changed\.$/.exec(reason)[1] : outcome;
}

test("a change to anything that could matter is named, and taking it back holds again", async () => {
  await using box = project(
    { ".gitignore": ".env\ngenerated/\nnode_modules\nvendor/\n", "api/run.sh": "", "shared/sum.js": "1" },
    `${CHECK}dir = "api"`,
  );
  const inputs = {
    "shared/sum.js": "shared/sum.js",
    ".env": ".env",
    "generated/build/api.js": "generated/build/api.js",
    "lib/add.log": "lib/add.log",
    "clone/a.js": "clone/a.js",
    "../outside/a.js": "linked/a.js",
    "../package/a.js": "node_modules/linked/a.js",
    "node_modules/.package-lock.json": "node_modules",
    "vendor/composer/installed.json": "vendor",
    "py/pyvenv.cfg": "py",
  };
  for (const file of Object.keys(inputs)) box.write(file, "1");
  box.write("py/.gitignore", "*");
  box.git("-C", "clone", "init", "--quiet");
  symlinkSync("../outside", box.path("linked"));
  symlinkSync("../../package", box.path("node_modules/linked"));
  expect(await box.outcome()).toBe("passed 0");
  for (const [file, name] of Object.entries(inputs)) {
    box.write(file, "2");
    expect(await named(box)).toBe(name);
    box.write(file, "1");
  }
  expect(await named(box)).toBe("passed");
  box.write("py/lib/python3/site-packages/a-2.dist-info/METADATA", "");
  rmSync(box.path(".env"));
  expect(await named(box)).toBe(".env, py");
});

test("packages with no record count by their manifests, and a secret's plain hash is kept nowhere", async () => {
  await using box = project({ ".gitignore": "node_modules\n.env" });
  box.write("node_modules/@x/a/package.json", '{"version": "1"}');
  box.write(".env", "PIN=1234");
  await box.outcome();
  // As another project's install does.
  linkSync(box.path("node_modules/@x/a/package.json"), box.path("../shared"));
  box.write("node_modules/.vite/results.json", "");
  expect(await named(box)).toBe("passed");
  box.write("node_modules/@x/a/package.json", '{"version": "10"}');
  expect(await named(box)).toBe("node_modules");
  const [list] = readdirSync(`${box.state}/evidence/inputs`);
  const kept = readFileSync(`${box.state}/evidence/inputs/${list}`, "utf8");
  expect(kept).toContain(".env");
  expect(kept).not.toContain(Bun.SHA256.hash("PIN=1234", "hex").slice(0, 16));
});

test("caches, builds, logs and the files of editors, agents and other worktrees are no inputs", async () => {
  await using box = project({ ".gitignore": "dist/\n/tmp/*\n*.o\n.vscode\n.codex\ntrees/\nserver.log" });
  box.git("worktree", "add", "--quiet", "trees/one");
  box.git("worktree", "add", "--quiet", "beside");
  await box.outcome();
  const files = `dist/a.js tmp/a src/a.o .vscode/settings.json .codex/a trees/one/run.sh beside/run.sh server.log notes.log
    .claude/settings.local.json .entire/logs/a .idea/workspace.xml .run.sh.swp src/__pycache__/a.pyc`;
  for (const file of files.split(/\s+/)) box.write(file, "new");
  expect(await named(box)).toBe("passed");
  box.write("tests/cases/new.log", "");
  expect(await named(box)).toBe("tests/cases/new.log");
});

test("what runs write is their output, and makes no other check stale", async () => {
  await using box = project(
    {
      ".gitignore": "state/\ngen/",
      "run.sh":
        "mkdir -p state gen && rm -f state/* && for f in state/$$ a.sqlite gen/a.js runs.log; do echo $$ > $f; done; cmp b.sh b.sh",
      "b.sh": "echo $$ > b.db; cmp b.sh b.sh",
    },
    `${CHECK}[checks.b]\nrun = "sh b.sh"\ninputs = "b.sh"`,
  );
  box.write("a.sqlite", "from before");
  for (const names of [[], ["a"], ["b"]])
    expect([await box.outcome(...names), await box.outcome("status")]).toEqual(["passed 0", "passed 0"]);
  await box.shell("sh run.sh > test-output.txt");
  await box.shell("rutter check | tee mine.log");
  box.write("a.sqlite", "a run that nobody saw");
  expect(await named(box)).toBe("passed");
  box.write("gen/a.js", "by hand");
  expect(await named(box)).toBe("gen/a.js");
});

test("ignored source that someone else writes during a run voids it", async () => {
  await using box = project({
    ".gitignore": ".env\nlib/",
    "run.sh": "test ! -f ../meddle || echo B=1 > .env; cmp run.sh run.sh",
  });
  box.write(".env", "A=1");
  await box.outcome();
  box.write("../meddle", "");
  expect([await reasonOf(box), await named(box)]).toEqual([
    expect.stringContaining(".env changed while it ran"),
    "unobserved",
  ]);
  expect(await box.outcome()).toBe("passed 0");
  for (const edit of ["mkdir lib && echo broken > lib/a.js", "rm .env"]) {
    await box.shell(`sh run.sh && ${edit}`);
    expect([await named(box), await box.outcome()]).toEqual(["unobserved", "passed 0"]);
  }
});

test("`outputs` hide no tracked file, and `inputs` narrow and widen", async () => {
  await using box = project(
    { ".gitignore": "dist/\n.env", "src/a": "1", "run.sh": "printf 1 > src/a; echo $$ > src/new; cmp src/a src/a" },
    `${CHECK}outputs = "src"\n[checks.b]\nrun = "cmp run.sh run.sh"\ninputs = ["dist", "src", "!src/a"]`,
  );
  box.write("dist/a", "");
  const outcomes = async () => (await box.ask(["check", "status"])).checks.map(({ outcome }) => outcome);
  expect(await box.outcome()).toBe("passed 0");
  box.write("dist/a", "2");
  expect(await outcomes()).toEqual(["passed", "stale"]);
  box.write("dist/a", "");
  box.write("src/a", "2");
  expect(await outcomes()).toEqual(["stale", "passed"]);
});

test("a folder that is too large to follow says how to leave it out", async () => {
  await using box = project({ ".gitignore": "data/" });
  mkdirSync(box.path("data"));
  for (let at = 0; at <= 10_000; at++) linkSync(box.path("run.sh"), box.path(`data/${at}`));
  const [, setting] = /over 10000 files in data .*`(inputs = .*)`/.exec(await reasonOf(box));
  box.write(".rutter/config.toml", CHECK + setting);
  expect(await box.outcome()).toBe("passed 0");
});

test.each([
  ["an agent's build", (box) => box.shell("cp run.sh ../built"), 0],
  ["a person's build", (box) => box.write("dist/built", ""), 0],
  ["a changed ignored file", (box) => box.write(".env", ""), 0],
  ["nothing but a look", (box) => box.shell("git status").then(() => box.write("../built", "")), 1],
])("a failure, then %s, then a pass", async (_, between, flaky) => {
  await using box = project({ ".gitignore": "dist/\n.env", "run.sh": "test -f ../built -o -f dist/built -o -f .env" });
  await box.shell("sh run.sh");
  await between(box);
  await box.shell("rutter check");
  expect((await box.json(["ledger", "stats"])).checks).toMatchObject([
    { passed: 1, failed: 1, flaky, repairs: 1 - flaky },
  ]);
});
