import { expect, test } from "bun:test";
import { readInput } from "../../src/entry/cli/arguments.ts";
import { allCommands, wordsOf } from "../../src/entry/cli/commands.ts";
import { JOBS } from "../../src/entry/cli/overview.ts";
import { loadFeatures } from "../../src/entry/registry/components.ts";
import { isEverydayTool } from "../../src/entry/registry/listed-tools.ts";
import { toolCall } from "../support/guarded-project.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

const ALL = ["--components", "all"];
const START = { hook_event_name: "SessionStart", source: "startup" };

async function toolsIn(box, options = { args: ALL }) {
  await using mcp = await box.mcp(options);
  return (await mcp.client.listTools()).tools;
}

test("with everything on, an agent gets 20 tools, which with the opening text take under 10,000 characters", async () => {
  await using box = new Sandbox({ model: false });
  box.write("package.json", '{"scripts":{"test":"node --test"}}');
  await box.json(["install", ...ALL]);
  const [tools, { context }] = [await toolsIn(box), await box.hook(START, { args: ALL })];
  expect(tools).toHaveLength(20);
  expect(JSON.stringify(tools).length + context.length).toBeLessThan(10_000);
  expect(context).not.toMatch(/<rutter-(?:tasks|rules|memories)/);
});

test("a tool that is not listed answers, and the config or `mcp serve` lists it", async () => {
  await using box = new Sandbox({ model: false });
  const lists = async (options) => (await toolsIn(box, options)).some(({ name }) => name === "memory_list");
  await using mcp = await box.mcp();
  expect((await mcp.call("memory_list", {})).isError).toBeFalsy();
  expect([await lists(), await lists({ command: BINARY, args: ["mcp", "serve"] })]).toEqual([false, true]);
  for (const name of ["memory_list", "all"]) {
    box.write(".rutter/config.toml", `[mcp]\ntools = ["${name}"]\n`);
    expect(await lists()).toBe(true);
  }
  box.write(".rutter/config.toml", '[mcp]\ntools = ["memory_lists"]\n');
  expect((await box.run(["memory", "list"])).stderr).toMatch(/config\.toml line 2.*the name of a tool/);
});

test("no role is given, or told of, a tool that it cannot see", async () => {
  const features = await loadFeatures();
  const unlisted = features.flatMap(({ operations }) =>
    operations.flatMap(({ name, mode }) => (name.includes("_") && !mode && !isEverydayTool(name) ? name : [])),
  );
  const roles = JSON.stringify(await Promise.all(features.map(({ subagents }) => subagents?.())));
  expect(roles).toContain("task_claim");
  expect(unlisted.filter((name) => new RegExp(`\\b${name}\\b`).test(roles))).toEqual([]);
});

test("the help fits one screen, its commands and examples are real, and --all has the rest", async () => {
  await using box = new Sandbox({ model: false, git: false });
  const { stdout } = await box.run(["--help"]);
  const rows = stdout.trimEnd().split("\n");
  expect([rows.length < 24, rows.filter((row) => row.length > 80)]).toEqual([true, []]);
  for (const args of [[], ["help"]]) expect((await box.run(args)).stdout).toBe(stdout);

  const commands = await allCommands();
  const nouns = [...new Set(commands.map((command) => wordsOf(command)[0]))];
  for (const { commands: named, example } of JOBS) {
    expect(nouns).toEqual(expect.arrayContaining(named));
    const words = example.split(" ");
    const command = commands.findLast((one) => wordsOf(one).every((word, at) => word === words[at]));
    expect(await readInput(words, command)).toBeObject();
  }
  const all = (await box.run(["--help", "--all"])).stdout;
  expect(nouns.filter((noun) => !new RegExp(`^ +${noun} `, "m").test(all))).toEqual([]);
});

test("bare `rutter` says what was done this week, and explains its terms", async () => {
  await using box = new Sandbox({ model: false });
  box.write("package.json", '{"scripts":{"test":"node check.js"}}');
  box.write("check.js", "");
  await box.json(["install", ...ALL]);
  expect((await box.run([])).stdout).not.toContain("This week");

  await box.remember("Integration tests hang when the Postgres container is down");
  const prompt = "why do integration tests hang with the Postgres container?";
  await box.hook({ hook_event_name: "UserPromptSubmit", prompt }, { args: ALL });
  await box.run(["check"]);
  box.write("draft.js", "const unsaved = 1;\n");
  const call = toolCall(box.repo, "Bash", { command: "make clean" }, { tool_use_id: "one" });
  await box.hook(call, { args: ALL });
  await Bun.file(box.path("draft.js")).delete();
  await box.hook({ ...call, hook_event_name: "PostToolUse", tool_response: { stdout: "" } }, { args: ALL });
  box.write("check.js", "\n");

  const screen = (await box.run([])).stdout.replace(/\s+/g, " ");
  expect(screen).toContain("This week Rutter showed agents 1 lesson and kept 1 file of uncommitted work");
  expect(screen).toMatch(/\((?:stale|unobserved): \w+/);
  box.write("new.go", "package main\n");
  expect((await box.run(["report"])).stdout).toContain('"dark" means that there is too little evidence');
});
