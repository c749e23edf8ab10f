import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { findProject } from "../../src/core/project/project.ts";
import { screenOf } from "../../src/entry/status/screen.ts";
import { Ledger } from "../../src/features/evidence/ledger/ledger.ts";
import { BROKEN_SUM, CheckedProject } from "../support/checked-project.ts";
import { toolCall } from "../support/guarded-project.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";
import { MINUTE, TeamProject } from "../support/team-project.ts";

const summaries = ({ parts }) => Object.fromEntries(parts.map(({ name, summary }) => [name, summary]));
const commands = ({ needs }) => needs.map(({ command }) => command);

test.concurrent("an empty project is told how to begin, and gets no state", async () => {
  await using box = new Sandbox({ model: false });
  const { code, stdout } = await box.run(["status"]);
  expect([code, existsSync(box.state)]).toEqual([0, false]);
  expect(stdout).toMatch(/1 thing needs you:\n.*\n {4}rutter install\n/);
  expect(stdout).toContain("evidence   No check has been run. Begin with `rutter check`.");
  await box.json(["install", "--components", "guards"]);
  expect((await box.run(["status"])).stdout).toMatch(/Nothing needs you\..*setup {6}Claude Code: guards/s);
});

test.concurrent("it fits one screen whatever is stored, and control characters are only shown", () => {
  const text = `\x1b[2J line\nbreak ${"幅".repeat(200)}`;
  const parts = "a b c d e f g".split(" ").map((name) => ({ name, summary: text }));
  const screen = screenOf({
    project: { name: text, branch: text },
    needs: Array(30).fill({ text, command: text }),
    parts,
  });
  expect(screen.split("\n").length).toBeLessThan(24);
  expect(Math.max(...screen.split("\n").map((line) => Bun.stringWidth(line)))).toBeLessThanOrEqual(80);
  expect(screen).not.toContain("\x1b");
  expect(screen).toContain("30 things need you (5 shown");
});

test.concurrent("a damaged store or a broken config comes first, and blanks nothing else", async () => {
  await using box = new TeamProject();
  await box.create("api");
  box.write(`${box.state}/memory.db`, "not a database ".repeat(500));
  box.write(".rutter/config.toml", "[memory]\npush_limit = 'many'\n");
  const status = await box.json(["status"]);
  expect(status.needs.slice(0, 2)).toMatchObject([
    { part: "memory", kind: "unreadable", text: expect.stringContaining("damaged"), isUrgent: true },
    { part: "setup", kind: "config", text: expect.stringContaining(".rutter/config.toml") },
  ]);
  expect(summaries(status)).toMatchObject({ memory: "Cannot be read.", tasks: "1 pending" });
});

test.concurrent("a check counts as passed only on the files as they are, and on a chain that was verified", async () => {
  await using box = new CheckedProject();
  const evidence = async () => summaries(await box.json(["status"])).evidence;
  await box.run(["check"]);
  expect(await evidence()).toBe("1 check: 1 passed");
  const ledger = new Ledger(findProject(box.repo));
  ledger.append(Array(3001).fill({ kind: "call", actor: "a", facts: {} }));
  ledger.close();
  expect(await evidence()).toBe("1 check: 1 passed long ago, unverified");
  box.write("src/sum.ts", BROKEN_SUM);
  expect(await evidence()).toBe("1 check: 1 stale");
  await box.run(["check"]);
  expect(commands(await box.json(["status"]))[0]).toBe("rutter check --changed");
  expect((await box.run(["check", "history"])).stdout).toMatch(/^test {2}\.F {2}entry 3003/);
  expect((await box.run(["ledger", "show", "3003"])).stdout).toContain("Expected: 3");
});

test.concurrent("a lease that ran out is reported, and left for a command to expire", async () => {
  await using box = new TeamProject();
  await box.start("s1", "api", "api");
  await box.age(31 * MINUTE);

  expect(commands(await box.json(["status"]))).toContain("rutter task show api");
  expect((await box.run(["task", "graph"])).stdout).toMatch(/Leases\napi .* ran out/);
  {
    using db = new Database(`${box.state}/tasks.db`);
    expect(db.query("SELECT state FROM task").values()).toEqual([["active"]]);
  }
  expect(await box.stateOf("api")).toBe("pending");
});

test.concurrent("a call that waits for approval gives the command that approves it", async () => {
  await using box = new Sandbox({ model: false });
  const call = toolCall(box.repo, "Bash", { command: "terraform destroy" });
  await box.hook(call, { binary: `${BINARY}-guard`, args: ["--harness", "codex"] });
  const [{ text, command }] = (await box.json(["status"])).needs;
  expect(text).toBe("A call waits for approval: terraform destroy");
  await box.json(command.split(" ").slice(1));
  expect(commands(await box.json(["status"]))).not.toContain(command);
  expect((await box.run(["guard", "stats"])).stdout).toMatch(/cloud +0 +1 +0 +0/);
});

test.concurrent("status starts no service, and the log of pushes holds no text", async () => {
  await using box = new Sandbox({ model: false });
  box.write("src/tax.ts", "round();\n");
  const { id } = await box.json([
    "memory",
    "remember",
    "--gist",
    "Round tax per line",
    "--content",
    "Always.",
    "--file",
    "src/tax.ts",
  ]);
  await box.toolHook("PreToolUse", "Read", { file_path: box.path("src/tax.ts") });
  expect((await box.run(["memory", "pushes"])).stdout).toContain(
    `[${id}] Round tax per line\n    A call touched src/tax.ts.`,
  );
  expect(box.journal()).not.toMatch(/tax/i);
  await box.json(["service", "stop"]);
  expect(summaries(await box.json(["status"])).memory).toBe("1 live");
  expect(box.processes("service")).toEqual([]);
  await box.json(["memory", "erase", id, "--yes"]);
  expect((await box.json(["memory", "pushes"])).pushes).toMatchObject([{ id, gist: null }]);
});

test("a lapsed lease and a cancelled dependency need a person until they are dealt with", async () => {
  await using box = new Sandbox({ model: false });
  for (const args of [["a"], ["b"], ["c", "--depends-on", "b"]]) await box.json(["task", "create", ...args]);
  await box.json(["task", "cancel", "b"]);
  await box.json(["task", "claim", "a", "--lease-ms", "1000"]);
  await Bun.sleep(1000);
  await box.json(["task", "show", "a"]);
  const subjects = async () => (await box.json(["status"])).needs.flatMap(({ subject }) => subject ?? []);
  expect(await subjects()).toEqual(["a", "c"]);
  await box.json(["task", "claim", "a"]);
  expect(await subjects()).toEqual(["c"]);
});
