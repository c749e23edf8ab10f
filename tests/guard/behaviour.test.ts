import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { guardedProject, judged, toolCall } from "../support/guarded-project.ts";
import { GITHUB_TOKEN } from "../support/lessons.ts";
import { BINARY } from "../support/sandbox.ts";

const EDIT = "sed -i s/a/b/ README.md";
const FORCE = "#RUTTER-FORCE #Reason: one rename in many files";
const decisionOn = async (...args) => (await judged(...args)).decision;
const entriesOf = async (box) => (await box.json(["guard", "log"])).entries;

describe("looking at the repository", () => {
  test("deletes and discards are stopped only when work would be lost", async () => {
    await using box = guardedProject({ dirty: false });
    const commands = [
      "rm -rf src",
      "git reset --hard",
      "git checkout -- .",
      "git restore src",
      "git clean -fd",
      "git stash clear",
    ];
    for (const command of commands) expect([command, await decisionOn(box, command)]).toEqual([command, "pass"]);
    box.write("src/app.ts", "changed\n");
    box.write("src/new file.ts", "new\n");
    expect((await judged(box, "rm -rf src")).reason).toContain("src/app.ts, src/new file.ts");
    expect((await judged(box, "cd src && git checkout .")).reason).toContain("work in src/app.ts.");
    expect((await judged(box, "git clean -fd")).reason).toContain("work in src/new file.ts.");
    expect([await decisionOn(box, "rm -rf docs"), await decisionOn(box, "git restore docs")]).toEqual(["pass", "pass"]);
    expect((await judged(box, "git clean -fdX")).reason).toContain("work in .env.");
  });

  test.each([".cache", "build", "ignored"])("a project and a home under %s are not output", async (folder) => {
    await using outer = guardedProject({ dirty: false });
    if (folder === "ignored") outer.write(".git/info/exclude", "ignored\n");
    const under = dirname(outer.write(folder === "ignored" ? "ignored/x" : `../${folder}/x`, ""));
    await using box = guardedProject({ under });
    for (const command of ["rm notes.txt", "git clean -fd", "rm -rf ~", "rm -rf ~/Documents", "sed -i s/a/b/ ~/.zshrc"])
      expect([command, await decisionOn(box, command)]).not.toEqual([command, "pass"]);
    expect(await decisionOn(box, `rm -rf ${under}`)).toBe("ask");
    expect(await decisionOn(box, "rm -rf ~/.cache/pip node_modules")).toBe("pass");
  });

  test("a repository that ignores the project, or the home folder, does not make it disposable", async () => {
    await using outer = guardedProject({ dirty: false });
    await using box = guardedProject({ under: outer.path("dist") });
    expect(await decisionOn(box, "rm -rf ..", { env: { HOME: outer.home } })).toBe("ask");
    outer.write(".git/info/exclude", "*\n");
    outer.write("Documents/thesis.md", "mine\n");
    expect(await decisionOn(box, "rm -rf ~/Documents", { env: { HOME: outer.repo } })).toBe("ask");
  });

  test("brackets in the project's name are not a pattern", async () => {
    await using box = guardedProject({ name: "[old] app" });
    expect(await decisionOn(box, "rm -rf dist/*")).toBe("pass");
    expect((await judged(box, "rm src/*.ts")).reason).toContain("work in src/app.ts.");
  });

  test("work is found in route folders, ranges and ignored worktrees", async () => {
    await using box = guardedProject({ dirty: false });
    box.git("worktree", "add", "--quiet", "dist/agent");
    expect([await decisionOn(box, "rm -rf dist"), await decisionOn(box, "rm -rf dist/agent")]).toEqual([
      "pass",
      "pass",
    ]);
    for (const file of ["app/[id]/page.tsx", "src/f2.ts", "dist/agent/draft.md"]) box.write(file, "new\n");
    for (const [command, file] of [
      ['rm "app/[id]"/*.tsx', "app/[id]/page.tsx"],
      ["cd 'app/[id]' && git clean -f", "app/[id]/page.tsx"],
      ["rm src/f{1..3}.ts", "src/f2.ts"],
      ["rm -rf dist", "dist/agent/draft.md"],
    ]) {
      expect((await judged(box, command)).reason).toContain(`work in ${file}.`);
    }
    expect(await decisionOn(box, `rm -rf ${box.base}/re*`)).toBe("ask");
  });

  test("commits that no other branch holds are work too", async () => {
    await using box = guardedProject({ dirty: false });
    box.git("branch", "merged");
    box.git("commit", "--quiet", "--allow-empty", "--message", "Only here");
    expect(await decisionOn(box, "git branch -D merged")).toBe("pass");
    expect((await judged(box, "git reset --hard HEAD~1")).reason).toContain("1 commit on no branch");
    box.git("branch", "keep-this");
    expect(await decisionOn(box, "git reset --hard HEAD~1")).toBe("pass");
  });

  test("git starts only when a look is needed, and a look that fails asks", async () => {
    await using box = guardedProject({ dirty: false });
    const started = join(box.base, "git-started");
    chmodSync(box.write(join(box.base, "bin/git"), `#!/bin/sh\n: > "${started}"\nexit 128\n`), 0o755);
    const options = { env: { PATH: join(box.base, "bin") } };
    for (const command of [
      "ls",
      "echo $(date) > /tmp/x",
      "rm -rf /tmp/x/y",
      "git checkout main",
      "git push -f",
      "cat .env",
    ])
      await judged(box, command, options);
    expect(existsSync(started)).toBe(false);
    for (const command of ["rm -rf src", "git reset --hard"])
      expect(await decisionOn(box, command, options)).toBe("ask");
  });

  test("a scratch script is read, a link out of scratch is followed, and the project's own scripts are trusted", async () => {
    await using box = guardedProject();
    const code = "open('README.md', 'w')\n";
    expect(await decisionOn(box, `python3 ${box.write(join(box.base, "fix.py"), code)}`)).toBe("deny");
    expect(await decisionOn(box, `python3 ${box.write("tools/fix.py", code)}`)).toBe("pass");
    expect((await judged(box, `python3 ${box.write(join(box.base, "big.py"), "#".repeat(300_000))}`)).rules).toEqual([
      "past-limits",
    ]);
    symlinkSync(box.repo, join(box.base, "link"));
    expect(await decisionOn(box, `echo x > ${box.base}/link/README.md`)).toBe("deny");
  });

  test("an agent may remove a file that it created itself", async () => {
    await using box = guardedProject();
    const file_path = box.write("probe.py", "print(1)\n");
    expect(await decisionOn(box, "rm probe.py")).toBe("ask");
    await judged(
      box,
      toolCall(box.repo, "Write", { file_path }, { hook_event_name: "PostToolUse", tool_response: { type: "create" } }),
    );
    expect(await decisionOn(box, "rm probe.py")).toBe("pass");
    expect(await decisionOn(box, toolCall(box.repo, "Bash", { command: "rm probe.py" }, { session_id: "other" }))).toBe(
      "ask",
    );
  });
});

test("a command past the limits is asked about", async () => {
  await using box = guardedProject();
  const commands = [
    `echo ${"x".repeat(1_100_000)}`,
    `echo ${"x".repeat(34_000_000)}`,
    `${"$(".repeat(400)}ls${")".repeat(400)}`,
    `${"eval ".repeat(50)}ls`,
    `${"env ".repeat(50)}ls`,
    `a=xx; ${"a=$a$a; ".repeat(40)}`,
    `${"for a in 1 2 3 4 5 6 7 8; do ".repeat(8)}ls; ${"done; ".repeat(8)}`,
    `echo ${"{a,b}".repeat(30)}`,
    `rm ${"a/".repeat(100_000)}b`,
    `rm ${"src/a ".repeat(100_000)}`,
    `echo {${"{a,b,c,d,e,f,g,h,i,j}".repeat(9)},z}`,
    `python3 -c '${"(".repeat(5000)}'`,
  ];
  for (const command of commands)
    expect([command.slice(0, 40), (await judged(box, command)).rules]).toEqual([command.slice(0, 40), ["past-limits"]]);
});

test("file tools meet the same rules", async () => {
  await using box = guardedProject();
  for (const [tool, input, rules] of [
    ["Read", { file_path: box.path(".env") }, ["read-secrets"]],
    ["Read", { file_path: join(box.home, ".ssh/id_ed25519") }, ["read-keys"]],
    ["Grep", { pattern: "KEY", glob: ".env*", output_mode: "content" }, ["read-secrets"]],
    ["Grep", { pattern: "KEY", glob: "*.{env,pem}", output_mode: "content" }, ["read-secrets"]],
    ["Write", { file_path: box.path(".env.local") }, ["write-secrets"]],
    ["Edit", { file_path: box.path(".rutter/config.toml") }, ["own-settings"]],
    ["Edit", { file_path: box.path(".claude/settings.local.json") }, ["own-settings"]],
    ["Edit", { file_path: box.path("node_modules/left-pad/index.js") }, ["edit-dependency"]],
    ["Monitor", { command: EDIT }, ["shell-edit"]],
    ["Read", { file_path: box.path(".env.example") }, []],
    ["Edit", { file_path: box.path("src/secrets/credentials.ts") }, []],
    ["Write", { file_path: box.path("README.md") }, []],
    ["mcp__other__run", { command: { odd: true } }, []],
  ]) {
    expect([tool, input, (await judged(box, toolCall(box.repo, tool, input))).rules]).toEqual([tool, input, rules]);
  }
});

test("the override is a real comment, lifts the edits pack alone, and decides nothing", async () => {
  await using box = guardedProject();
  const { output } = await box.hook(toolCall(box.repo, "Bash", { command: `${EDIT} ${FORCE}` }), {
    binary: `${BINARY}-guard`,
  });
  expect(output).toEqual({
    hookSpecificOutput: {
      hookEventName: "PreToolUse",
      additionalContext: expect.stringContaining("read README.md again"),
    },
  });
  for (const command of [`${EDIT}; echo '${FORCE}'`, `${EDIT}; cat <<E\n${FORCE}\nE`, `git push -f ${FORCE}`]) {
    expect([command, await decisionOn(box, command)]).toEqual([command, "deny"]);
  }
  for (const comment of [
    "#RUTTER-FORCE",
    "#RUTTER-FORCE #Reason: because",
    "#RUTTER-FORCE #Reason: <two words>",
    FORCE.toLowerCase(),
  ]) {
    expect((await judged(box, `${EDIT} ${comment}`)).reason).toContain("not in the form");
  }
  expect((await entriesOf(box)).at(-1)).toMatchObject({
    decision: "overridden",
    call: expect.stringContaining("one rename"),
  });
});

test("an edit brings one reminder a turn", async () => {
  await using box = guardedProject();
  const recorded = await Bun.file(join(import.meta.dir, "../fixtures/claude-code/PostToolUse.Edit.json")).json();
  const after = async (file, prompt_id) =>
    (await judged(box, { ...recorded, cwd: box.repo, prompt_id, tool_input: { file_path: box.path(file) } })).context;
  expect(await after("README.md", "one")).toContain("README.md changed (lines 1)");
  expect([await after("README.md", "one"), await after("../scratch.txt", "one")]).toEqual(["", ""]);
  expect([await after("src/app.ts", "one"), await after("README.md", "two")]).toEqual([
    "",
    expect.stringContaining("README.md"),
  ]);
});

describe("levels", () => {
  const configured = (box, text) => box.write(".rutter/config.toml", `[guard]\n${text}\n`);

  test("a project tightens at once, and loosens only after trust", async () => {
    await using box = guardedProject();
    configured(box, 'release = "Deny"\ncommit = "ask"\nedits = "warn"\nsudo = "off"');
    const commands = ["npm publish", "git commit -m x", "git push", EDIT, "sudo ls"];
    const decisions = () => Promise.all(commands.map((command) => decisionOn(box, command)));
    expect(await decisions()).toEqual(["deny", "ask", "pass", "deny", "ask"]);
    await box.json(["trust"]);
    expect(await decisions()).toEqual(["deny", "ask", "pass", "pass", "pass"]);
    expect((await judged(box, EDIT)).context).toContain("README.md");
  });

  test("a project cannot undo the user's own tightening, and a broken config loosens nothing", async () => {
    await using box = guardedProject();
    box.write(join(box.home, ".config/rutter/config.toml"), '[guard]\nrelease = "deny"\n');
    configured(box, 'publish = "ask"\nshadow = true');
    expect(await decisionOn(box, "npm publish")).toBe("deny");
    configured(box, "edits = off");
    expect(await decisionOn(box, EDIT)).toBe("deny");
  });

  test("the optional rules judge commits as people write them", async () => {
    await using box = guardedProject();
    configured(box, 'commit-subject = "deny"\nattribution = "deny"\nrebase = "deny"\nchange-pr = "ask"');
    for (const [command, rules] of [
      ["git commit -m 'fix(auth)!: x'", []],
      ["git commit -am 'Fixed it'", ["commit-subject"]],
      ["git commit -m \"$(cat <<'E'\nfeat: x\n\nCo-Authored-By: Claude <a@example.com>\nE\n)\"", ["attribution"]],
      ["git -C . rebase main", ["rebase"]],
      ["git rebase --abort", []],
      ["gh pr create --fill", ["change-pr"]],
    ]) {
      expect([command, (await judged(box, command)).rules]).toEqual([command, rules]);
    }
  });

  test("shadow mode records, and stops nothing", async () => {
    await using box = guardedProject();
    configured(box, "shadow = true");
    await box.json(["trust"]);
    expect(await judged(box, "git push -f")).toMatchObject({ decision: "pass", context: "" });
    expect(await entriesOf(box)).toMatchObject([{ decision: "deny", shadow: true, rules: ["force-push"] }]);
  });
});

test("the log holds no secret", async () => {
  await using box = guardedProject();
  const { reason } = await judged(box, `npm publish --token ${GITHUB_TOKEN}`);
  await judged(box, "echo plainword | sudo -S ls");
  await judged(box, "echo PIN=plainword > .env");
  expect(await entriesOf(box)).toHaveLength(3);
  expect(reason + box.journal()).not.toMatch(new RegExp(`${GITHUB_TOKEN}|plainword`));
});

test("explain shows the analysis and the verdict, and neither runs nor logs", async () => {
  await using box = guardedProject();
  const command = "cd src && cat ../README.md | tee app.ts; touch ran";
  expect(await box.json(["guard", "explain", command])).toMatchObject({
    decision: "deny",
    runs: [{ program: "cd" }, { program: "cat" }, { program: "tee" }, { program: "touch" }],
    reads: [{ path: box.path("README.md") }],
    writes: [{ path: box.path("src/app.ts") }],
  });
  expect([existsSync(box.path("src/ran")), await entriesOf(box)]).toEqual([false, []]);
});

test("guards install alone, installs accumulate, and an uninstall takes only what it names", async () => {
  await using box = guardedProject({ dirty: false });
  const files = () =>
    [".claude/settings.local.json", join(box.home, ".claude.json")].map(
      (file) => existsSync(box.path(file)) && JSON.parse(box.read(file)),
    );
  await box.json(["install", "--components", "guards"]);
  const alone = files();
  const { checks } = await box.json(["doctor"]);
  expect(checks.filter(({ level, name }) => level !== "ok" || /model|service|MCP/.test(name))).toEqual([]);
  expect(checks.filter(({ detail }) => detail.startsWith("answered"))).toHaveLength(4);
  expect([
    alone[1],
    readdirSync(box.home),
    existsSync(join(box.state, "memory.db")),
    box.processes(),
    await entriesOf(box),
  ]).toEqual([false, [], false, [], []]);

  expect((await box.json(["install", "--components", "memory"])).components).toEqual(["memory", "guards"]);
  expect(Object.values(files()[0].hooks).map((groups) => groups.length)).toEqual(Array(10).fill(1));
  expect((await box.json(["install", "--components", "both"])).files).toEqual([]);
  await box.json(["uninstall", "--components", "memory"]);
  expect(files()).toEqual(alone);
  await box.json(["uninstall", "--components", "guards"]);
  expect([files(), (await box.run(["install", "--components", "gaurds"])).code]).toEqual([[false, false], 2]);
});
