import { describe, expect, test } from "bun:test";
import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { lingerer } from "../support/lingerer.ts";
import { AWS_KEY, CONFIG, guardrail, NO_CONSOLE, RuledProject, SUBAGENT } from "../support/ruled-project.ts";
import { runProcess } from "../support/sandbox.ts";

const BAD = "console.log(1)\n";
const AGENT = { CLAUDE_CODE_SESSION_ID: "s" };

async function gated(...args) {
  const box = new RuledProject(...args);
  await box.json(["rules", "init", "--empty"]);
  return box;
}

test("the gate judges what is staged, not the worktree, and spares old violations and moves", async () => {
  await using box = await gated(NO_CONSOLE, { "src/old.ts": BAD });
  box.git("add", box.write("src/a b\n.ts", BAD));
  box.write("src/a b\n.ts", "clean");
  expect(await box.commit({})).toEqual({
    isMade: false,
    said: expect.stringContaining("deny no-console: Use the logger."),
  });
  box.git("add", ".");
  box.write("src/a b\n.ts", BAD);
  expect(await box.commit({ "src/old.ts": `more\n${BAD}` })).toEqual({ isMade: true, said: "" });
  expect((await box.commit({}, "", { args: ["-am", "all"] })).isMade).toBe(false);
  box.git("mv", "src/old.ts", "src/renamed.ts");
  expect((await box.commit({})).isMade).toBe(true);
});

test("the doctor notices a gate that lefthook has replaced, until lefthook's own config calls it", async () => {
  await using box = await gated(NO_CONSOLE);
  await box.json(["install", "--components", "guards"]);
  box.write(".git/hooks/commit-msg", '#!/bin/sh\ncall_lefthook run "commit-msg" "$@"\n');
  expect(await box.run(["doctor"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("lefthook has replaced"),
  });
  box.write("lefthook.yml", "commit-msg:\n  jobs:\n    - run: rutter rules gate {1}\n");
  expect((await box.run(["doctor"])).code).toBe(0);
});

test("it sees deletions, and the message as git will store it", async () => {
  await using box = await gated(
    `[packs.git]\n${guardrail("keep", 'check = "protected-path"\nat = ["delete", "commit"]\non = "src/"')}`,
  );
  expect((await box.commit({ "src/app.ts": "edited" }, "Did things")).said).toContain("git.conventional");
  const editor = box.write(
    "../editor",
    '#!/bin/sh\nprintf "# Generated with Claude\\n\\nfix: typed\\n" | cat - "$1" > "$1.new"; mv "$1.new" "$1"',
  );
  chmodSync(editor, 0o755);
  expect(
    (
      await box.commit({ "src/app.ts": "Co-authored-by: Claude" }, "", {
        args: ["--verbose"],
        env: { GIT_EDITOR: editor },
      })
    ).isMade,
  ).toBe(true);
  expect((await box.commit({ "src/app.ts": null })).said).toContain("src/app.ts may not be deleted");
});

test("a merge is not blamed for what the other side brings", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  box.git("switch", "--quiet", "--create", "other");
  await box.commit({ "src/theirs.ts": BAD, "src/app.ts": BAD });
  box.git("switch", "--quiet", "-");
  await box.commit({ "src/app.ts": "ours\n" });
  await box.json(["rules", "init", "--empty"]);
  await runProcess(["git", "merge", "other"], { cwd: box.repo, env: box.committing() });
  expect((await box.commit({ "src/app.ts": `ours\n${BAD}console.log(2)\n` })).isMade).toBe(false);
  expect((await box.commit({ "src/app.ts": `ours\n${BAD}` })).isMade).toBe(true);
});

test("a command waits for trust, judges the staged text, and ends with its children when its time is up", async () => {
  const lintWithin = (seconds) =>
    guardrail("lint", `check = "exec-passes"\non = "src/"\ntimeout = ${seconds}\nrun = "sh deps/lint {files}"`);
  await using box = await gated(lintWithin(60), { ".gitignore": "deps/" });
  const child = lingerer();
  box.write("deps/lint", `grep -q hang "$@" && { ${child.command}; }; ! grep bad "$@"`);
  expect((await box.commit({ "src/app.ts": "good" })).said).toContain("waits for `rutter trust`");
  await box.json(["trust"]);
  box.git("add", box.write("src/app.ts", "bad"));
  box.write("src/app.ts", "good");
  expect((await box.commit({})).said).toContain("exited 1");
  expect((await box.commit({ "src/app.ts": "good" })).isMade).toBe(true);
  box.write(CONFIG, lintWithin(1));
  await box.json(["trust"]);
  expect((await box.commit({ "src/app.ts": "hang" })).said).toContain("did not end within 1 seconds");
  await child.ended();
});

test("it knows an agent, and its type, from a person", async () => {
  await using box = await gated(
    `[packs.review]\n${guardrail("lead", 'check = "protected-path"\nat = "commit"\nfor = "builder"')}`,
  );
  expect((await box.commit({ "a.txt": "by hand" })).isMade).toBe(true);
  expect((await box.commit({ "a.txt": "by an agent" }, "x", { env: AGENT })).said).toContain(
    "since `git diff` last ran",
  );
  await box.shell("git diff --staged --stat");
  expect((await box.commit({}, "x", { env: AGENT })).isMade).toBe(false);
  await box.shell("git diff --staged");
  await box.command("git commit -m x", SUBAGENT);
  expect((await box.commit({}, "x", { env: AGENT })).said).toMatch(/^deny lead/);
  await box.command("git commit -m x");
  expect((await box.commit({}, "x", { env: AGENT })).isMade).toBe(true);
});

test("a commit cannot loosen the rule that it breaks, and a broken config refuses every commit", async () => {
  await using box = await gated(NO_CONSOLE);
  box.write(CONFIG, "# none\n");
  expect((await box.commit({ "src/app.ts": BAD })).said).toContain("This is the rule as it was");
  box.git("reset", "--quiet");
  expect((await box.commit({ [CONFIG]: "# none\n" })).isMade).toBe(true);
  expect((await box.commit({ "src/app.ts": BAD })).isMade).toBe(true);
  box.write(CONFIG, "[packs.gti]\n");
  expect((await box.commit({ "a.txt": "a" })).said).toContain("config.toml line 1: there is no pack gti");
});

test("skipping the gate is asked about, where there is one", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  const skips = [
    "git commit --no-verify -m x",
    "git commit -anm x",
    "git -c core.hooksPath=/dev/null commit",
    "git config core.hooksPath x",
    "HUSKY=0 git commit",
    "rm .git/hooks/commit-msg",
    "git merge --no-verify x",
  ];
  const rulesOn = (commands) =>
    Promise.all(commands.map(async (command) => (await box.command(command)).rules.includes("skip-gate")));
  expect(await rulesOn(skips)).not.toContain(true);
  await box.json(["rules", "init", "--empty"]);
  expect(await rulesOn(skips)).not.toContain(false);
  expect(
    await rulesOn(["git commit -m '--no-verify'", "git commit -m -n", "git config core.hooksPath", "git merge -n x"]),
  ).not.toContain(true);
});

test("so is skipping or removing the project's own hooks", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  const commands = ["git commit -nm x", "npx lefthook uninstall", "git push --no-verify origin work"];
  const asked = () =>
    Promise.all(commands.map(async (command) => (await box.command(command)).rules.includes("skip-gate")));
  expect(await asked()).toEqual([false, false, false]);
  box.write(".git/hooks/pre-commit", "#!/bin/sh\n");
  expect(await asked()).toEqual([true, true, false]);
  box.write(".git/hooks/pre-push", "#!/bin/sh\n");
  expect(await asked()).toEqual([true, true, true]);
});

describe("the gate goes beside", () => {
  const MARK = 'echo ran > "$HOME/ran"';
  const SETUPS = {
    "a shell hook that ends early": [".git/hooks/commit-msg", `#!/usr/bin/env bash\n${MARK}\nexit 0\n`],
    "a hook in another language": [
      ".git/hooks/commit-msg",
      `#!/usr/bin/env perl\nsystem('${MARK}') if $0 =~ /commit-msg$/;\n`,
    ],
    "pre-commit": [
      ".git/hooks/commit-msg",
      `#!/bin/sh\n# File generated by pre-commit: https://pre-commit.com\n${MARK}\n[ ! -x "$0.legacy" ] || "$0.legacy" "$@"\n`,
    ],
    husky: [
      ".husky/_/commit-msg",
      `#!/bin/sh\n${MARK}\n[ ! -f .husky/commit-msg ] || sh -e .husky/commit-msg "$@"\n`,
      ".husky/_",
    ],
  };
  test.each(Object.entries(SETUPS))("%s, and leaves it as it was", async (_, [file, text, hooksPath]) => {
    await using box = new RuledProject(NO_CONSOLE);
    chmodSync(box.write(file, text), 0o755);
    if (hooksPath) box.git("config", "core.hooksPath", hooksPath);
    await box.json(["rules", "init", "--empty"]);
    expect((await box.json(["rules", "init", "--empty"])).changed).toEqual([]);
    expect([(await box.commit({ "src/app.ts": "fine" })).isMade, box.read("../home/ran")]).toEqual([true, "ran\n"]);
    expect((await box.commit({ "src/app.ts": BAD })).isMade).toBe(false);
    await box.json(["uninstall"]);
    expect([box.read(file), (await box.commit({})).isMade]).toEqual([text, true]);
  });
});

test("starter rules pass their own tests and their own gate, in a first commit and in a linked worktree", async () => {
  await using box = new RuledProject("", {}, { git: false });
  box.git("init", "--quiet");
  await box.json(["rules", "init"]);
  await box.json(["install", "--components", "guards"]);
  expect((await box.run(["rules", "status"])).stdout).toEndWith("Everything is wired.\n");
  expect((await box.run(["rules", "test"])).code).toBe(0);
  box.git("add", ".");
  expect(await box.commit({})).toEqual({ isMade: true, said: "" });
  box.repo = join(box.base, "linked");
  mkdirSync(box.repo);
  await runProcess(["git", "worktree", "add", box.repo], { cwd: join(box.base, "repo"), env: box.env });
  expect((await box.commit({ "a.txt": `key ${AWS_KEY}` })).said).toContain("a.txt:1 has a credential");
});

test("a range is judged by its sum, its messages and its secrets, by the base's rules too", async () => {
  await using box = new RuledProject(`[packs.git]\n[packs.secrets]\n[packs.node]\n${NO_CONSOLE}`, {
    "package.json": "{}",
  });
  box.git("branch", "base");
  const check = async (...args) => {
    const { code, stdout } = await box.run(["rules", "check", "--json", ...args]);
    return [code, ...(JSON.parse(stdout).findings ?? []).map(({ rule }) => rule).sort()];
  };
  await box.commit({ "src/app.ts": BAD });
  await box.commit({ "src/app.ts": "mended" });
  expect(await check("--base", "base")).toEqual([0]);
  await box.commit({ "key.txt": AWS_KEY }, "oops");
  await box.commit({ "key.txt": null, "package.json": '{"dependencies": {"ms": "2"}}' });
  await box.commit({ "src/app.ts": BAD, [CONFIG]: "[packs.docs]" });
  expect(await check("--base", "base")).toEqual([
    1,
    "git.conventional",
    "no-console",
    "node.lockfile",
    "node.new-dep",
    "secrets.no-credentials",
  ]);
  expect([await check("--base", "bsae"), await check("--base=--all")]).toEqual([[2], [2]]);
  box.write("docs/stray.md", "");
  expect([await check(), await check("--staged")]).toEqual([[1, "docs.layout"], [0]]);
  box.write(CONFIG, NO_CONSOLE);
  expect([await check(), await check("--all")]).toEqual([[0], [1, "no-console"]]);
  box.write(CONFIG, "# none");
  expect(await check()).toEqual([2]);
});

test("init does not claim a gate that git will not run, nor move a hook that others share", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  box.git("config", "core.hooksPath", ".husky/_");
  expect(await box.run(["rules", "init"])).toMatchObject({ code: 1, stderr: expect.stringContaining("npx husky") });
  box.git("config", "core.hooksPath", ".githooks");
  chmodSync(box.write(".githooks/commit-msg", "#!/usr/bin/env perl\n"), 0o755);
  expect([(await box.run(["rules", "init"])).code, box.read(".githooks/commit-msg")]).toEqual([
    1,
    "#!/usr/bin/env perl\n",
  ]);
});
