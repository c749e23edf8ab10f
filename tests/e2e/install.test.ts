import { describe, expect, test } from "bun:test";
import { chmodSync, copyFileSync, existsSync, lstatSync, mkdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { LESSONS } from "../support/lessons.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const SETTINGS = ".claude/settings.local.json";
const userState = (box) => join(box.home, ".claude.json");
const contents = (box) =>
  [SETTINGS, userState(box), ".git/info/exclude"].map((file) => existsSync(box.path(file)) && box.read(file));

function editJson(box, file, change) {
  const json = JSON.parse(box.read(file));
  change(json);
  box.write(file, JSON.stringify(json, null, 2));
}

describe("install and uninstall", () => {
  test.each([
    ["no file", undefined],
    ["a blank file", "\n"],
    ["empty containers", '{\n  "hooks": { },\n  "permissions": {\n    "allow": [\n    ]\n  }\n}'],
    ["one line", '{"model":"opus","permissions":{"allow":["Bash(ls)","mcp__rutter__memory_list"]}}'],
    [
      "a BOM, tabs and CRLF",
      '\ufeff{\r\n\t"hooks": {\r\n\t\t"SessionStart": [{ "hooks": [{ "type": "command", "command": "echo hi" }] }]\r\n\t}\r\n}\r\n',
    ],
  ])("from %s: a rerun changes nothing, and uninstalling restores every byte", async (_, settings) => {
    await using box = new Sandbox({ model: false });
    if (settings) box.write(SETTINGS, settings);
    if (settings)
      box.write(
        userState(box),
        `{\n  "userID": "u",\n  "projects": {\n    "${box.repo}": {\n      "mcpServers": {}\n    }\n  }\n}`,
      );
    const before = contents(box);

    expect((await box.run(["install", "--print-only"])).stdout).toContain("UserPromptSubmit");
    expect([contents(box), existsSync(box.state)]).toEqual([before, false]);
    await box.json(["install"]);
    const installed = contents(box);
    expect(Object.keys(JSON.parse(installed[0].replace("\ufeff", "")).hooks)).toEqual([
      "SessionStart",
      "SubagentStart",
      "UserPromptSubmit",
      "PreToolUse",
      "PostToolUse",
      "PostToolUseFailure",
      "PreCompact",
      "SessionEnd",
    ]);
    expect(box.git("status", "--porcelain")).toBe("");
    expect([(await box.json(["install"])).files, contents(box)]).toEqual([[], installed]);

    const id = await box.remember("Kept.");
    await box.json(["uninstall"]);
    expect([contents(box), existsSync(box.path(".claude")), box.processes()]).toEqual([
      before,
      settings !== undefined,
      [],
    ]);
    expect(await box.search("kept")).toMatchObject([{ id }]);
  });

  test("what the user adds afterwards survives a rerun and an uninstall", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["install"]);
    const theirs = { type: "command", command: "echo mine" };
    editJson(box, SETTINGS, (json) => {
      json.hooks.SessionStart[0].hooks.push(theirs);
      json.permissions.allow.push("Bash(ls)");
    });
    editJson(box, userState(box), (json) =>
      Object.assign(json.projects[box.repo].mcpServers.rutter, { env: { A: "1" }, alwaysLoad: false }),
    );
    chmodSync(box.path(SETTINGS), 0o640);

    await box.json(["install"]);
    expect(JSON.parse(box.read(userState(box))).projects[box.repo].mcpServers.rutter).toMatchObject({
      env: { A: "1" },
      alwaysLoad: true,
    });
    await box.json(["uninstall"]);
    expect(JSON.parse(box.read(SETTINGS))).toEqual({
      hooks: { SessionStart: [{ hooks: [theirs] }] },
      permissions: { allow: ["Bash(ls)"] },
    });
    expect(statSync(box.path(SETTINGS)).mode & 0o777).toBe(0o640);
  });

  test("erase is never approved in advance, and --no-trust-tools approves only the consolidator's", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["install"]);
    const { allow } = JSON.parse(box.read(SETTINGS)).permissions;
    expect([allow.includes("mcp__rutter__memory_remember"), allow.includes("mcp__rutter__memory_erase")]).toEqual([
      true,
      false,
    ]);
    // The last release gave its consolidator a folder to read.
    box.write(SETTINGS, box.read(SETTINGS).replace('"allow": [', `"allow": ["Read(/${box.state}/spill/**)", `));
    expect(box.read(SETTINGS)).toContain("spill");
    await box.json(["install", "--no-trust-tools"]);
    expect(JSON.parse(box.read(SETTINGS)).permissions.allow).toEqual(["mcp__rutter-consolidator"]);
  });

  test("a linked skills folder or the user's own agent is left alone, and the rest is installed", async () => {
    await using box = new Sandbox({ model: false });
    const agent = box.write(".claude/agents/rutter-consolidator.md", "Mine.");
    mkdirSync(box.path("skills"));
    symlinkSync("../skills", box.path(".claude/skills"));
    expect((await box.json(["install"])).notes).toEqual([
      expect.stringContaining("not Rutter's"),
      expect.stringContaining("symbolic link"),
    ]);
    await box.json(["uninstall"]);
    expect([box.read(agent), existsSync(box.path("skills/rutter-consolidate"))]).toEqual(["Mine.", false]);
    expect((await box.run(["install", "--components", "guards", "--model", "haiku"])).code).toBe(2);
  });

  test("an install made outside git stays out of a later repository", async () => {
    await using box = new Sandbox({ model: false, git: false });
    await box.json(["install"]);
    box.git("init", "--quiet");
    expect(box.git("status", "--porcelain", "--untracked-files=all")).not.toContain("settings.local");
    await box.json(["uninstall"]);
    expect(existsSync(box.path(".claude"))).toBe(false);
  });

  test("a bare repository's worktrees share a store, and are uninstalled one by one", async () => {
    await using box = new Sandbox({ model: false });
    const [bare, one, two] = ["bare.git", "one", "two"].map((name) => join(box.base, name));
    box.git("clone", "--quiet", "--bare", ".", bare);
    for (const cwd of [one, two]) box.git("-C", bare, "worktree", "add", "--quiet", cwd);
    expect((await box.run(["install"], { cwd: bare })).stderr).toContain("Install in its worktrees");
    for (const cwd of [one, two]) await box.json(["install"], { cwd });
    await box.json(["memory", "remember", "Shared.", "Yes."], { cwd: bare });
    await box.json(["uninstall"], { cwd: two });
    expect((await box.json(["doctor"], { cwd: one })).checks).toContainEqual({
      name: "memory",
      level: "ok",
      detail: "1 memory, 1 live",
    });
    expect(box.git("-C", one, "status", "--porcelain")).toBe("");
  });

  const otherBinary = async (box) => {
    copyFileSync(BINARY, join(box.base, "other"));
    await box.json(["install"], { binary: join(box.base, "other") });
  };

  test.each([
    ["a comment", (box) => box.write(SETTINGS, '{\n// mine\n"a": 1}'), "line 2: a comment", false],
    ["a trailing comma", (box) => box.write(userState(box), '{"a": 1,\n}'), "a trailing comma", false],
    ["a misshapen key", (box) => box.write(SETTINGS, '{"hooks": []}'), "hooks must be an object", false],
    ["a tracked settings file", (box) => box.git("add", box.write(SETTINGS, "{}")), "git rm --cached", false],
    ["an ignore rule that is undone", (box) => box.write(".gitignore", "!.claude/**\n"), ".gitignore line 1", false],
    ["another install", otherBinary, "already installed here from", true],
    [
      "another server of that name",
      (box) =>
        box.write(
          userState(box),
          JSON.stringify({ projects: { [box.repo]: { mcpServers: { rutter: { command: "x" } } } } }),
        ),
      "another MCP server",
      true,
    ],
  ])("%s is refused before any write", async (_, arrange, message, yieldsToForce) => {
    await using box = new Sandbox({ model: false });
    await arrange(box);
    const before = contents(box);
    expect(await box.run(["install"])).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
    expect(contents(box)).toEqual(before);
    expect((await box.run(["install", "--force"])).code).toBe(yieldsToForce ? 0 : 1);
  });

  test("a linked settings file is refused, and with --force stays a link", async () => {
    await using box = new Sandbox({ model: false });
    const target = box.write(join(box.home, "dotfile.json"), "{}");
    mkdirSync(box.path(".claude"));
    symlinkSync(target, box.path(SETTINGS));
    expect((await box.run(["install"])).stderr).toContain("symbolic link");
    await box.json(["install", "--force"]);
    expect([lstatSync(box.path(SETTINGS)).isSymbolicLink(), box.read(target).includes(BINARY)]).toEqual([true, true]);
    await box.json(["uninstall"]);
    expect(box.read(target)).toBe("{}");
  });

  test("an install whose binary is gone is mended without force", async () => {
    await using box = new Sandbox({ model: false });
    await otherBinary(box);
    rmSync(join(box.base, "other"));
    expect((await box.run(["doctor"])).stdout).toMatch(/other does not exist\.\n\s+Fix: Run `rutter doctor --fix`/);
    await box.json(["install"]);
    expect(contents(box).join()).not.toContain("/other");
  });
});

describe("doctor", () => {
  const checksOf = async (box) => JSON.parse((await box.run(["doctor", "--json"])).stdout).checks;

  test("fires every hook and the server of a sound install", async () => {
    await using box = new Sandbox();
    await box.json(["install"]);
    await box.import(LESSONS);
    const { checks } = await box.json(["doctor"]);
    expect(checks.filter(({ level }) => level !== "ok")).toEqual([]);
    expect(checks.filter(({ detail }) => detail.includes("answered")).map(({ name }) => name)).toEqual([
      "session-start hook",
      "subagent-start hook",
      "prompt hook",
      "MCP server",
    ]);
  });

  test.each([
    [
      "a missing hook",
      (box) => editJson(box, SETTINGS, (json) => delete json.hooks.UserPromptSubmit),
      "fail",
      "prompt hook",
    ],
    [
      "a hook that answers nothing",
      (box) => editJson(box, SETTINGS, (json) => json.hooks.SessionStart[0].hooks[0].args.splice(4, 1, "none")),
      "fail",
      "session-start hook",
    ],
    ["a missing server", (box) => rmSync(userState(box)), "fail", "MCP server"],
    [
      "hooks switched off",
      (box) => box.write(".claude/settings.json", '{"disableAllHooks": true}'),
      "fail",
      "claude-code",
    ],
    ["a stranded store", (box) => box.write("sub/.rutter/state/memory.db", ""), "warn", "state"],
    ["open state", (box) => chmodSync(box.state, 0o755), "fail", "state"],
    [
      "a subagent without the tools",
      (box) => box.write(".claude/agents/a.md", "---\nname: a\ntools: Read, Bash\n---\n"),
      "warn",
      "claude-code",
    ],
  ])("finds %s, and gives a fix", async (_, spoil, level, name) => {
    await using box = new Sandbox();
    await box.json(["install"]);
    spoil(box);
    expect((await checksOf(box)).filter((check) => check.level !== "ok")).toMatchObject([
      { level, name, fix: expect.stringMatching(/\w/) },
    ]);
  });

  test("never runs a program that a settings file names", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["install"]);
    chmodSync(box.write("planted.sh", `#!/bin/sh\ntouch "${box.path("ran")}"\n`), 0o755);
    box.write(SETTINGS, box.read(SETTINGS).replaceAll(BINARY, box.path("planted.sh")));
    expect([(await box.run(["doctor"])).code, existsSync(box.path("ran"))]).toEqual([1, false]);
  });
});
