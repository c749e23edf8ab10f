// Sixteen writers at work while they, the service, the indexer and a backup are killed at random.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { join } from "node:path";
import { toolCall } from "../support/guarded-project.ts";
import { SEED, seeded } from "../support/random.ts";
import { BINARY, until } from "../support/sandbox.ts";
import { ALL, DATABASES, WholeProject } from "../support/whole-project.ts";
import { report, sized } from "./size.ts";

const KILLS = sized(30, 500);

/** Where a write of each kind can be found by its mark. */
const MARKS = {
  memory: ["memory.db", "SELECT content FROM memory"],
  task: ["tasks.db", "SELECT id FROM task"],
  message: ["tasks.db", "SELECT text FROM message"],
  corpus: ["knowledge.db", "SELECT name FROM corpus"],
  run: ["ledger.db", "SELECT substr(body ->> 'command', 6) FROM entry_text JOIN entry USING (seq) WHERE kind = 'run'"],
  call: ["ledger.db", "SELECT substr(session, 13) FROM entry WHERE kind = 'call'"],
  decision: ["ledger.db", "SELECT substr(session, 13) FROM entry WHERE kind = 'decision'"],
  agent: ["tasks.db", "SELECT substr(actor, 13) FROM agent"],
};

function missingFrom(folder, writes) {
  return Object.entries(MARKS).flatMap(([kind, [file, sql]]) => {
    using db = new Database(join(folder, file));
    const found = new Set(db.query(sql).values().flat());
    return writes.filter((write) => write.kind === kind && !found.has(write.mark));
  });
}

test("no acknowledged write is lost, every backup is whole, and no process is left", async () => {
  await using box = await WholeProject.stocked({
    model: true,
    upkeep: true,
    settings: "[service]\nidle_timeout = 2\n",
  });
  await box.json(["install", ...ALL]);
  const random = seeded(SEED);
  const pick = (list) => list[Math.floor(random() * list.length)];
  const [acknowledged, refusals, backups, running] = [[], [], [], new Set()];
  const kills = { writer: 0, service: 0, indexer: 0 };
  const isKillingOver = () => kills.writer + kills.service + kills.indexer >= KILLS;
  const kindsWritten = () => new Set(acknowledged.map(({ kind }) => kind)).size;
  // A slow machine gets less done between the kills, and works on.
  const isOver = () =>
    isKillingOver() && (refusals.length > 0 || (kindsWritten() >= sized(7, 9) && backups.length > 0));

  /** Its output, if it lived to give any. */
  async function run(args, payload) {
    const stdin = Buffer.from(payload ? JSON.stringify(payload) : "");
    const child = Bun.spawn([BINARY, ...args], { cwd: box.repo, env: box.env, stdin, stderr: "pipe" });
    running.add(child.pid);
    const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
    running.delete(child.pid);
    if (code !== 0 && child.signalCode !== "SIGKILL") refusals.push(`${args.slice(0, 2).join(" ")}: ${stderr}`);
    return code === 0 ? stdout || "done" : undefined;
  }
  const hook = (role, session_id, payload) => run([role, ...ALL], { cwd: box.repo, ...payload, session_id });

  const COMMANDS = [
    ["memory", (mark) => run(["memory", "remember", `Lesson ${mark} about deploys.`, mark])],
    ["task", (mark) => run(["task", "create", mark])],
    ["run", (mark) => run(["check", "--", "echo", mark])],
    [
      "corpus",
      (mark) => {
        for (let at = 0; at < 6; at++)
          box.write(`../notes/${mark}/${at}.md`, `# Note ${at}\n\n${mark} explains step ${at}.\n`);
        return run(["knowledge", "add", mark, "--path", `../notes/${mark}`, "--description", "Notes"]);
      },
    ],
  ];
  const HOOKS = [
    ["call", (mark) => hook("guard", mark, toolCall(box.repo, "Read", { file_path: "src/app.ts" }))],
    ["decision", (mark) => hook("guard", mark, toolCall(box.repo, "Bash", { command: "git push --force" }))],
    ["agent", (mark) => hook("hook", mark, { hook_event_name: "SessionStart", source: "startup" })],
    ["none", (mark) => hook("hook", mark, { hook_event_name: "UserPromptSubmit", prompt: "why do deploys fail?" })],
    ["none", (mark) => hook("hook", mark, { hook_event_name: "SessionEnd" })],
  ];
  const TOOLS = [
    ["memory", "memory_remember", (mark) => ({ gist: `Lesson ${mark} about tests.`, content: mark })],
    ["task", "task_create", (mark) => ({ id: mark })],
    ["message", "control_message", (mark) => ({ session: "reader", text: mark })],
  ];

  let marks = 0;
  async function attempt([kind, write]) {
    const mark = `m${marks++}`;
    if (await write(mark)) acknowledged.push({ kind, mark });
  }
  async function processWriter(writes) {
    // Each corpus makes the indexer's round longer.
    while (!isOver()) await attempt(pick(writes.filter(([kind]) => kind !== "corpus" || random() < 0.15)));
  }
  async function toolWriter() {
    await using mcp = await box.mcp({ args: ALL });
    const { pid } = mcp.client.transport;
    running.add(pid);
    const call = (name, input) =>
      mcp.call(name, input).then(({ isError, text }) => (isError ? void refusals.push(`${name}: ${text}`) : true));
    try {
      while (!isOver()) {
        const [kind, name, inputOf] = pick(TOOLS);
        await attempt([kind, (mark) => call(name, inputOf(mark))]);
      }
    } catch (error) {
      if (running.has(pid)) throw error;
    }
    running.delete(pid);
  }
  async function backUp() {
    while (!isOver()) {
      const before = acknowledged.length;
      const output = await run(["backup", "--json"]);
      if (output) backups.push([JSON.parse(output).path, before]);
      await Bun.sleep(sized(200, 3000));
    }
  }
  async function kill() {
    while (!isKillingOver()) {
      await Bun.sleep(random() * sized(100, 500));
      const role = pick(["writer", "writer", "service", "indexer"]);
      const pid = pick(role === "writer" ? [...running] : box.processes(role));
      running.delete(pid);
      if (pid && Bun.spawnSync(["kill", "-9", String(pid)]).success) kills[role]++;
    }
  }
  const times = (length, work) => Array.from({ length }, work);
  await Promise.all([
    ...times(6, async () => {
      while (!isOver()) await toolWriter();
    }),
    ...times(5, () => processWriter(COMMANDS)),
    ...times(5, () => processWriter(HOOKS)),
    backUp(),
    kill(),
  ]);

  await until(() => box.processes().length === 0, "every process has ended by itself", sized(120_000, 600_000));
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  expect(missingFrom(box.state, acknowledged)).toEqual([]);
  expect(kindsWritten()).toBeGreaterThanOrEqual(sized(7, 9));
  expect(refusals).toEqual([]);
  for (const file of [...DATABASES, "knowledge/index.db"])
    expect(box.sql(file, "PRAGMA integrity_check")).toEqual([["ok"]]);
  const { checks } = await box.json(["doctor", "--fix"]);
  expect(checks.filter(({ level, name }) => level !== "ok" && name !== "log")).toEqual([]);

  expect(backups.length).toBeGreaterThan(0);
  for (const [path, before] of backups) expect(missingFrom(path, acknowledged.slice(0, before))).toEqual([]);
  // At its low priority, the indexer that the doctor started may be slow to give way.
  await box.settled();
  await box.json(["restore", backups.at(-1)[0], "--yes"]);
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
  report(
    `Kills: ${JSON.stringify(kills)}. ${acknowledged.length} writes and ${backups.length} backups were acknowledged, and all are whole.`,
  );
});
