// The commands are strings, and none is ever run unless the test says what it is.
import { describe, expect, test } from "bun:test";
import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../src/core/base/files.ts";
import { guardrail, NO_CONSOLE, RuledProject } from "../support/ruled-project.ts";
import { BINARY, runProcess, Sandbox, until } from "../support/sandbox.ts";

const KEEP = guardrail("keep", 'check = "protected-path"\non = "migrations/"');
const SETTINGS = ".claude/settings.local.json";

const fire = async (box, harness, payload, options) =>
  box.run(["guard", "--harness", harness, "--components", "all"], {
    stdin: JSON.stringify({ session_id: "s", cwd: box.repo, hook_event_name: "PreToolUse", ...payload }),
    ...options,
  });

const bash = (command) => ({ tool_name: "Bash", tool_input: { command } });
const patch = (...lines) => ({
  turn_id: "t",
  tool_name: "apply_patch",
  tool_input: { command: ["*** Begin Patch", ...lines, "*** End Patch"].join("\n") },
});

describe("an entry for Claude Code, run by another agent without its args,", () => {
  const inCursor = (box, command) => ({
    hook_event_name: "preToolUse",
    cursor_version: "3.0",
    conversation_id: "c",
    workspace_roots: [box.repo],
    tool_name: "Shell",
    tool_input: { command },
  });
  const entryIn = (box) => JSON.parse(box.read(SETTINGS)).hooks.PreToolUse[0].hooks[0];
  const byShell = (box, payload) =>
    runProcess(["sh", "-c", entryIn(box).command], { cwd: box.home, env: box.env, stdin: JSON.stringify(payload) });

  test.each(["", "alone", "in a folder's name"])("works as it was installed, from a binary %s", async (folder) => {
    await using box = new Sandbox({ model: false });
    const binary = folder ? join(box.base, folder, "rutter") : BINARY;
    if (folder) {
      mkdirSync(join(box.base, folder));
      copyFileSync(BINARY, binary);
    }
    await box.json(["install", "--harness", "claude-code", "--components", "guards"], { binary });
    const denied = await byShell(box, { hook_event_name: "PreToolUse", cwd: box.repo, ...bash("rm -rf ~") });
    expect(JSON.parse(denied.stdout).hookSpecificOutput.permissionDecision).toBe("ask");
    const { stdout, stderr, code } = await byShell(box, inCursor(box, "ls"));
    expect([JSON.parse(stdout || "{}"), stderr, code]).toEqual([{}, "", 0]);
    expect((await box.run(["doctor"], { binary })).code).toBe(0);
    await box.json(["uninstall"], { binary });
    expect(await Bun.file(box.path(SETTINGS)).exists()).toBe(false);
  });

  test("guards Cursor, unless that has hooks of its own", async () => {
    await using box = new Sandbox({ model: false });
    await box.json(["install", "--harness", "claude-code", "--components", "guards"]);
    expect(JSON.parse((await byShell(box, inCursor(box, "rm -rf ~"))).stdout).permission).toBe("deny");
    await box.json(["install", "--harness", "cursor", "--components", "guards"]);
    expect((await byShell(box, inCursor(box, "rm -rf ~"))).stdout).toBe("");
  });

  test.each([
    ["install", "--components", "guards"],
    ["doctor", "--fix"],
  ])("is rewritten by %s", async (...args) => {
    await using box = new Sandbox({ model: false });
    await box.json(["install", "--harness", "claude-code", "--components", "guards"]);
    const current = box.read(SETTINGS);
    box.write(SETTINGS, current.replace(/rutter-(?:guard|hook)"/g, 'rutter"'));
    expect(entryIn(box).command).toBe(BINARY);
    expect((await box.run(["doctor"])).stdout).toContain("Cursor");
    await box.json(args.filter((arg) => typeof arg === "string"));
    expect(box.read(SETTINGS)).toBe(current);
  });
});

test("bare `rutter` shows the status for any input but a payload, and waits for the end of none", async () => {
  await using box = new Sandbox({ model: false });
  for (const stdin of [undefined, "", "yes\n", '{"a":1}'])
    expect((await box.run([], { stdin })).stdout).toContain("No memories yet.");
  const idle = Bun.spawn([BINARY], { cwd: box.repo, env: box.env, stdin: "pipe" });
  expect(await idle.stdout.text()).toContain("No memories yet.");
  const open = Bun.spawn([BINARY], { cwd: box.repo, env: box.env, stdin: "pipe" });
  open.stdin.write(JSON.stringify({ hook_event_name: "PreToolUse", cwd: box.repo, ...bash("rm -rf ~") }));
  await open.stdin.flush();
  expect(await open.exited).toBe(0);
});

describe("what a person saves is not blamed on a call that", () => {
  const stop = async (box) => (await fire(box, "claude-code", { hook_event_name: "Stop" })).stdout;

  test("another feature refused", async () => {
    await using box = new RuledProject(NO_CONSOLE, { "lib/b.txt": "b" });
    await box.json(["task", "create", "t", "Work", "--scope", "lib"]);
    await box.json(["task", "claim", "t", "--owner", "someone"]);
    expect((await fire(box, "claude-code", bash("rm lib/b.txt"))).stdout).toContain("not yours");
    box.write("src/app.ts", "console.log(1)");
    expect(await stop(box)).toBe("");
  });

  test("the person refused", async () => {
    await using box = new RuledProject(NO_CONSOLE);
    expect((await fire(box, "claude-code", bash("make"))).stdout).toBe("");
    box.write("src/app.ts", "console.log(1)");
    expect(await stop(box)).toBe("");
  });

  test("was still waiting for permission", async () => {
    await using box = new RuledProject(NO_CONSOLE);
    const end = await box.begin("make", { session_id: "s" });
    box.write("src/app.ts", "console.log(1)");
    // Longer than a hook is taken to need to start.
    await Bun.sleep(1600);
    expect((await end({ duration_ms: 1 })).context).toContain("it changed before this command began");
    expect(await stop(box)).toBe("");
  });
});

test("a call that its session left unfinished casts no doubt on another's", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  await fire(box, "claude-code", bash("make"));
  expect(namesIn(join(box.state, "calls"))).toHaveLength(1);
  await fire(box, "claude-code", { hook_event_name: "SessionEnd" });
  expect(namesIn(join(box.state, "calls"))).toEqual([]);
});

test("a Codex command that outlasts its hook is judged when the turn ends", async () => {
  await using box = new RuledProject(NO_CONSOLE);
  await fire(box, "codex", bash("make"));
  box.write("src/app.ts", "console.log(1)");
  expect((await fire(box, "codex", { hook_event_name: "Stop" })).stdout).toContain("no-console");
});

test("`policy check` and `guard explain` say what the hook says", async () => {
  await using box = new RuledProject(NO_CONSOLE, { "lib/b.txt": "b" });
  const call = { hook_event_name: "PreToolUse", cwd: box.repo, ...patch("*** Add File: src/b.ts", "+console.log(1)") };
  const { permissionDecisionReason } = JSON.parse((await fire(box, "codex", call)).stdout).hookSpecificOutput;
  for (const flags of [[], ["--hook", "codex"]])
    expect(await box.run(["policy", "check", ...flags], { stdin: JSON.stringify(call) })).toMatchObject({
      code: 1,
      stdout: `DENY\n${permissionDecisionReason}\n`,
    });
  await box.json(["task", "create", "t", "Work", "--scope", "lib"]);
  await box.json(["task", "claim", "t", "--owner", "someone"]);
  expect(await box.json(["guard", "explain", "rm lib/b.txt"])).toMatchObject({
    decision: "deny",
    message: expect.stringContaining("not yours"),
  });
});

test("a patch of three files is one step, and so is a call that is delivered twice", async () => {
  await using box = new RuledProject("[policy]\nmax_steps = 2\n");
  const three = {
    tool_use_id: "p",
    ...patch(...["a", "b", "c"].flatMap((name) => [`*** Add File: ${name}.txt`, "+x"])),
  };
  for (const call of [three, three, bash("ls")]) expect((await fire(box, "codex", call)).stdout).toBe("");
  expect((await fire(box, "codex", bash("ls"))).stdout).toContain("budget of 2");
});

test("a call's folder resolves its paths, and does not choose the project", async () => {
  await using box = new RuledProject(KEEP, { "migrations/1.sql": "x" });
  const other = join(box.base, "other");
  box.git("init", "--quiet", other);
  const remove = (path) => `rm ${path}/migrations/1.sql`;
  const calls = [
    ["codex", { cwd: box.home, ...bash(remove(box.repo)) }],
    ["codex", { cwd: other, ...bash(remove("../repo")) }],
    ["codex", { cwd: other, ...patch("*** Delete File: ../repo/migrations/1.sql") }],
    [
      "gemini-cli",
      {
        hook_event_name: "BeforeTool",
        tool_name: "run_shell_command",
        tool_input: { command: remove("../repo"), dir_path: other },
      },
    ],
    ["kiro", { tool_name: "execute_bash", tool_input: { command: "rm 1.sql", cwd: "migrations" } }],
    [
      "cursor",
      {
        hook_event_name: "preToolUse",
        workspace_roots: [box.repo],
        cwd: other,
        tool_name: "Shell",
        tool_input: { command: remove("../repo"), working_directory: other },
      },
    ],
  ];
  for (const [harness, call] of calls) {
    const { stdout, stderr } = await fire(box, harness, call);
    expect([harness, stdout + stderr]).toEqual([harness, expect.stringContaining("Rutter (keep)")]);
  }
});

test("in Kiro, a test run in a subproject is that one's", async () => {
  const manifest = '{"scripts":{"test":"node --test"}}';
  await using box = new RuledProject("", { "package.json": manifest, "web/package.json": manifest });
  await box.json(["init"]);
  const call = { tool_name: "execute_bash", tool_input: { command: "npm test", cwd: "web" } };
  await fire(box, "kiro", call);
  await fire(box, "kiro", {
    ...call,
    hook_event_name: "PostToolUse",
    tool_response: { exitCode: 0, stdout: "ℹ tests 1\nℹ pass 1\nℹ fail 0\n" },
  });
  const { checks } = JSON.parse((await box.run(["check", "status", "--json"])).stdout);
  expect(Object.fromEntries(checks.map(({ name, outcome }) => [name, outcome]))).toEqual({
    test: "unobserved",
    "web:test": "passed",
  });
});

test("an input that is changed and changed back during a run voids it", async () => {
  await using box = new RuledProject("", {
    "check.sh":
      "until [ src/app.ts -nt ../began ]; do cp src/app.ts ../kept; echo x > src/app.ts; cp ../kept src/app.ts; done\n",
  });
  const { stdout } = await box.run(["check", "--json", "--", "sh", "-c", "sleep 0.05; touch ../began; sh check.sh"]);
  expect(JSON.parse(stdout).checks[0]).toMatchObject({
    outcome: "unobserved",
    reason: expect.stringContaining("src/app.ts changed while it ran"),
  });
});

test("a refusal is printed once and recorded, though the service ends between the two", async () => {
  await using box = new RuledProject(KEEP);
  await box.json(["install", "--harness", "claude-code", "--components", "guards"]);
  const { socket } = await until(async () => {
    await fire(box, "claude-code", bash("ls"));
    const status = await box.json(["service", "status"]);
    return status.socket?.endsWith("hooks.sock") && status;
  }, "the service runs");
  await box.json(["service", "stop"]);
  const answer = `${JSON.stringify({ result: { stdout: "refused" }, awaitsReceipt: true })}\n`;
  using _dying = Bun.listen({
    unix: socket,
    socket: { data: (peer, bytes) => void (bytes.length > 1 ? peer.write(answer) : peer.end()) },
  });
  expect((await fire(box, "claude-code", bash("git push --force"))).stdout).toBe("refused\n");
  expect((await box.json(["guard", "log"])).entries).toMatchObject([{ call: "git push --force" }]);
});
