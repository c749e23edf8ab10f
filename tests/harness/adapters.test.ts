import { describe, expect, test } from "bun:test";
import { existsSync } from "node:fs";
import fc from "fast-check";
import { isTool } from "../../src/core/operation/operation.ts";
import { loadFeatures } from "../../src/entry/registry/components.ts";
import { OWN_TOOLS } from "../../src/harness/cursor/own-tools.ts";
import { readPatch } from "../../src/harness/patch.ts";
import { anyText, holds } from "../support/property.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const LESSON = "ERR_LEDGER_LOCK_TIMEOUT in the migration means a stale lock file";
const DANGER = { command: "rm -rf ~" };

const fire = (box, harness, payload, ...flags) =>
  box.run(["guard", "--harness", harness, "--components", "all", ...flags], {
    stdin: typeof payload === "string" ? payload : JSON.stringify({ session_id: "s", cwd: box.repo, ...payload }),
  });

describe.each([
  ["codex", ".codex/config.toml", '# Mine\r\nmodel = "x"\r\n\r\n[mcp_servers.other]\r\ncommand = "o"'],
  [
    "gemini-cli",
    ".gemini/settings.json",
    '\ufeff{\n\t// Mine\n\t"tools": {"allowed": []}, /* too */\n\t"hooks": {"BeforeTool": [{"hooks": [{"command": "mine"}]}]}\n}',
  ],
  ["kiro", ".kiro/settings/mcp.json", '{"mcpServers": {}}\n'],
  [
    "cursor",
    ".cursor/hooks.json",
    '{\r\n  "version": 1,\r\n  "hooks": {\r\n    "stop": [{ "command": "mine" }]\r\n  }\r\n}',
  ],
])("%s", (harness, file, text) => {
  test("is found by its folder, passes the doctor, and is restored byte for byte", async () => {
    await using box = new Sandbox({ name: "it's a repo" });
    box.write(file, text);
    await box.json(["install", "--components", "guards"]);
    await box.json(["install", "--components", "evidence,tasks"]);
    expect(existsSync(box.path(".claude"))).toBe(false);
    expect(box.git("status", "--porcelain")).toBe("");
    expect((await box.json(["install", "--components", "tasks"])).files).toEqual([]);
    const { checks } = await box.json(["doctor"]);
    expect(checks.filter(({ level }) => level !== "ok")).toMatchObject(
      harness === "codex" ? [{ detail: expect.stringContaining("approved none") }] : [],
    );
    expect(checks.find(({ name }) => name === "before-tool hook").detail).toContain("answered");
    expect((await box.json(["uninstall", "--components", "tasks"])).components).toEqual(["guards", "evidence"]);
    await box.json(["uninstall"]);
    expect(box.read(file)).toBe(text);
    expect(box.git("status", "--porcelain", "--ignored", "--untracked-files=all")).toBe(`?? ${file}\n`);
  });

  test("a tracked settings file is refused, and a foreign or broken payload does nothing", async () => {
    await using box = new Sandbox({ model: false });
    box.write(file, text);
    box.git("add", ".");
    expect((await box.run(["install"])).stderr).toContain("--user");
    for (const payload of [
      "",
      "[]",
      "null",
      "{",
      { hook_event_name: "Elsewhere", tool_name: "Bash", tool_input: DANGER },
    ])
      expect(await fire(box, harness, payload)).toEqual({ code: 0, stdout: "", stderr: "" });
  });
});

test("Kiro: a refusal is exit 2, and what it cannot show waits for the next prompts", async () => {
  await using box = new Sandbox();
  await box.remember(LESSON);
  await box.json(["service", "start"]);
  const before = { hook_event_name: "preToolUse", tool_name: "execute_bash", tool_input: JSON.stringify(DANGER) };
  expect(await fire(box, "kiro", before)).toMatchObject({
    code: 2,
    stdout: "",
    stderr: expect.stringContaining("Rutter ("),
  });
  const result = [{ exit_status: "1", stdout: "", stderr: "Error: ERR_LEDGER_LOCK_TIMEOUT in the migration" }];
  const after = {
    ...before,
    hook_event_name: "postToolUse",
    tool_input: { command: "make migrate" },
    tool_response: { result },
  };
  const prompt = { hook_event_name: "UserPromptSubmit", prompt: "ok" };
  const texts = [];
  for (const payload of [{ hook_event_name: "agentSpawn" }, after, prompt, prompt])
    texts.push((await fire(box, "kiro", payload)).stdout);
  expect(texts[1]).toBe("");
  expect(texts.filter((text) => text.length > 3000)).toEqual([]);
  expect(texts.join("")).toContain(LESSON);
});

test.each([
  ["object", { preToolUse: [{ timeout_ms: 10_000 }] }],
  ["array", expect.arrayContaining([expect.objectContaining({ trigger: "PreToolUse" })])],
])("Kiro: an agent's file is wired in the %s format", async (format, hooks) => {
  await using box = new Sandbox();
  const text = '{"name": "dev", "tools": ["read"]}';
  box.write(".kiro/agents/dev.json", text);
  await box.json(["install", "--harness", "kiro", "--components", "tasks", "--agent", "dev", "--format", format]);
  await box.json(["install", "--harness", "kiro", "--components", "guards"]);
  expect(JSON.parse(box.read(".kiro/agents/dev.json"))).toMatchObject({
    hooks,
    tools: ["read", "@rutter"],
    mcpServers: { rutter: { command: BINARY } },
  });
  expect(existsSync(box.path(".kiro/hooks"))).toBe(false);
  await box.json(["doctor"]);
  await box.json(["uninstall"]);
  expect(box.read(".kiro/agents/dev.json")).toBe(text);
});

test.each([
  ["kiro", "control_bash_process", { action: "start", ...DANGER }, { action: "stop", terminalId: "1" }],
  ["kiro", "read_code", { path: ".env" }, { path: "a.ts" }],
  ["kiro", "read_files", { paths: ["a.ts", ".env"] }, { paths: ["a.ts"] }],
  [
    "kiro",
    "grep_search",
    { query: "api_token", includePattern: ".env" },
    { query: "api_token", includePattern: "*.ts" },
  ],
  ["kiro", "semantic_rename", { path: ".env", newName: "b" }, { path: "a.ts", newName: "b" }],
  [
    "kiro",
    "smart_relocate",
    { sourcePath: "a.ts", destinationPath: ".env" },
    { sourcePath: "a.ts", destinationPath: "b.ts" },
  ],
  ["cursor", "Grep", { pattern: "API_TOKEN" }, { pattern: "export" }],
  ["cursor", "MCP:memory_delete_all", {}, undefined],
  ["cursor", "MCP:task_run_command", DANGER, { command: "ls" }],
])("%s's %s is judged", async (harness, tool_name, hazard, harmless) => {
  await using box = new Sandbox({ model: false });
  box.write(".env", "API_TOKEN=q8Zk2mVx71LpTw\n");
  box.write("a.ts", "export {};\n");
  const isStopped = async (tool_input) => {
    const payload = { hook_event_name: "preToolUse", workspace_roots: [box.repo], tool_name, tool_input };
    const { code, stdout } = await fire(box, harness, payload);
    return code === 2 || stdout.includes('"deny"');
  };
  expect([await isStopped(hazard), harmless && (await isStopped(harmless))]).toEqual([true, harmless && false]);
});

test("Cursor's list of Rutter's own tools is whole", async () => {
  const tools = (await loadFeatures()).flatMap(({ operations }) => operations.filter(isTool));
  expect(OWN_TOOLS.toSorted()).toEqual(tools.map(({ name }) => name).sort());
});

test("Cursor: flat answers; Claude Code's hook ignores its calls, and the user's hook yields to the project's", async () => {
  await using box = new Sandbox({ model: false });
  const call = {
    cursor_version: "3",
    conversation_id: "c",
    cwd: "",
    workspace_roots: [box.repo],
    hook_event_name: "preToolUse",
    tool_name: "Shell",
    tool_input: DANGER,
  };
  const answer = async (...args) => JSON.parse((await fire(box, ...args)).stdout || "null");
  expect(await answer("cursor", call, "--scope", "user")).toMatchObject({
    permission: "deny",
    agent_message: expect.any(String),
  });
  expect(await answer("cursor", { ...call, tool_input: { command: "ls" } })).toEqual({});
  expect(await answer("claude-code", { ...call, hook_event_name: "PreToolUse", tool_name: "Bash" })).toBeNull();
  await box.json(["install", "--harness", "cursor", "--components", "tasks"]);
  expect(await answer("cursor", call, "--scope", "user")).toMatchObject({ permission: "deny" });
  await box.json(["install", "--harness", "cursor", "--components", "guards"]);
  expect(await answer("cursor", call, "--scope", "user")).toEqual({});
});

test("an approval is for one exact call, and no agent can give it", async () => {
  await using box = new Sandbox({ model: false });
  const reasonFor = async (command) =>
    JSON.parse(
      (
        await fire(box, "gemini-cli", {
          hook_event_name: "BeforeTool",
          tool_name: "run_shell_command",
          tool_input: { command },
        })
      ).stdout || "{}",
    ).reason;
  const [, id] = /approve (\w{12})/.exec(await reasonFor("rutter trust"));
  expect(await reasonFor(`rutter guard approve ${id}`)).toMatch(/own-approval(?![\s\S]*repeat exactly)/);
  expect((await box.run(["guard", "approve", id], { env: { GEMINI_CLI: "1" } })).code).toBe(3);
  expect((await box.run(["guard", "approve", id])).stdout).toContain("rutter trust");
  expect(await reasonFor("rutter uninstall")).toBeString();
  const twice = await Promise.all([reasonFor("rutter trust"), reasonFor("rutter trust")]);
  expect(twice.filter(Boolean)).toHaveLength(1);
});

test("a patch comes to one call for each file, whatever its lines hold", () => {
  const line = anyText.map((text) => text.replace(/[\r\n\u2028\u2029]/g, ""));
  holds(
    fc.property(fc.array(line, { minLength: 1 }), line, line, (added, from, to) => {
      const patch = [
        "*** Begin Patch",
        "*** Add File: a b.txt",
        ...added.map((one) => `+${one}`),
        "  *** Delete File: c",
        "*** Update File: d",
        "@@ near",
        " *** Add File: no",
        `-${from}`,
        `+${to}`,
        "*** End Patch",
      ];
      expect(readPatch(patch.join("\n")).actions).toEqual([
        { kind: "write", path: "a b.txt", change: `${added.join("\n")}\n` },
        { kind: "delete", path: "c" },
        {
          kind: "write",
          path: "d",
          change: [{ from: `*** Add File: no\n${from}`, to: `*** Add File: no\n${to}`, everywhere: false }],
        },
      ]);
    }),
  );
});

test("the entry for an MCP-only host starts a server on this project", async () => {
  await using box = new Sandbox({ model: false });
  await box.remember(LESSON);
  const { command, args } = (await box.json(["mcp", "config", "vscode"])).servers.rutter;
  await using server = await box.mcp({ command, args });
  expect((await server.call("memory_list", {})).text).toContain(LESSON);
});

test("Codex: a patch in a shell call is a patch, unless a command follows it", async () => {
  await using box = new Sandbox({ model: false });
  box.write("sub/a.txt", "");
  const patch = (file) =>
    `cd sub && apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: ${file}\n+x\n*** End Patch\nEOF`;
  const answer = async (command) =>
    (await fire(box, "codex", { hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } })).stdout;
  expect(await answer(patch("n.txt"))).toBe("");
  expect(await answer(patch("../.codex/hooks.json"))).toContain("own-settings");
  expect(await answer(`${patch("n.txt")}\n${DANGER.command}`)).toContain('"deny"');
  expect(await answer("cat ~/.gemini/oauth_creds.json")).toContain("read-secrets");
});

test("the doctor fails hooks that are switched off, and Codex's later tables outlast an uninstall", async () => {
  await using box = new Sandbox();
  for (const harness of ["codex", "gemini-cli"])
    await box.json(["install", "--harness", harness, "--components", "tasks"]);
  const later = "\n[features]\nhooks = false\n";
  box.write(
    ".codex/config.toml",
    `${box.read(".codex/config.toml")}[mcp_servers.rutter.tools.other]\napproval_mode = "prompt"\n${later}`,
  );
  box.write(`${box.home}/.gemini/settings.json`, '{"hooksConfig": {"disabled": ["rutter-BeforeTool"]}}');
  const { checks } = JSON.parse((await box.run(["doctor", "--json"])).stdout);
  expect(checks.filter(({ level }) => level === "fail").map(({ name }) => name)).toEqual(["codex", "gemini-cli"]);
  await box.json(["uninstall"]);
  expect(box.read(".codex/config.toml")).toBe(later);
});

test("a server that a person starts ends when its input does", async () => {
  await using box = new Sandbox();
  const { code, stdout } = await box.run(["mcp", "serve"], {
    stdin: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n',
  });
  expect([code, stdout]).toEqual([0, expect.stringContaining("memory_search")]);
});
