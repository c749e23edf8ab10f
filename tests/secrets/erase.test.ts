import { expect, test } from "bun:test";
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { Phrases } from "../../src/core/store/phrases.ts";
import { toolCall } from "../support/guarded-project.ts";
import { ALL, WholeProject } from "../support/whole-project.ts";

const OFF = { settings: "[service]\nenabled = false\n" };
const MARKER = "zq81mvx0pelican47";
const eraseText = (box, stdin) => box.json(["ledger", "erase", "--text", "-", "--yes"], { stdin });

test("an erased memory leaves no copy in what a hook, a restore or a repair kept", async () => {
  await using box = new WholeProject(OFF);
  await box.json(["install", ...ALL]);
  await box.json(["rules", "init"]);
  const gist = `The staging login is ${MARKER} for now`;
  const command = `rutter memory remember '${gist}' More; git push --force`;
  await box.hook(
    { ...toolCall(box.repo, "Bash", { command: command.split(";")[0] }), tool_use_id: "1" },
    { args: ALL },
  );
  await box.hook({ ...toolCall(box.repo, "Bash", { command }), tool_use_id: "2" }, { args: ALL });
  await box.push(gist, {}, { args: ALL });
  const [id, kept] = [await box.remember(gist), await box.remember("Another lesson")];
  await box.json(["backup"]);
  await box.json(["restore", "--yes"]);
  await box.settled();
  box.sql("memory.db", "PRAGMA wal_checkpoint(TRUNCATE)");
  writeFileSync(join(box.state, "memory.db"), Buffer.alloc(100, 1), { flag: "r+" });
  await box.run(["doctor", "--fix"]);
  const places = box
    .filesHolding(MARKER)
    .map((path) => /callers|damaged|before-restore|manual|sessions/.exec(path)?.[0]);
  expect(places).toEqual(expect.arrayContaining(["callers", "damaged", "before-restore", "manual", "sessions"]));

  expect((await box.json(["memory", "erase", id, "--yes"])).deleted).toEqual([expect.stringContaining("/damaged/")]);
  expect(box.filesHolding(MARKER)).toEqual([]);
  expect((await box.contents()).memories.map((one) => one.id)).toEqual([kept]);
});

test("a large store is not written afresh for an erase, unless the text is found in it still", async () => {
  await using box = new WholeProject(OFF);
  const ids = [];
  await box.remember("Another that stays", "Both of them say this much.");
  for (const at of [0, 1]) {
    ids.push(await box.remember(`The first word on ${MARKER}${at}`, `It was once ${MARKER}${at}x, long ago.`));
    await box.json([
      "memory",
      "amend",
      ids[at],
      "--content",
      `Now it is ${MARKER}${at}y, they say.\nBoth of them say this much.`,
    ]);
  }
  await box.settled();
  box.sql("memory.db", "CREATE TABLE filler AS SELECT zeroblob(40000000)");
  box.sql("memory.db", "DROP TABLE filler");
  const size = () => statSync(join(box.state, "memory.db")).size;
  await box.json(["memory", "erase", ids[0], "--yes"]);
  // An index may keep a word without the start that it shares with the one before.
  expect([box.filesHolding("pelican470"), size() > 40_000_000]).toEqual([[], true]);

  // As an earlier release left deleted bytes.
  box.sql("memory.db", `CREATE TABLE filler AS SELECT 'The first word on ${MARKER}1'`);
  box.sql("memory.db", "DROP TABLE filler");
  await box.json(["memory", "erase", ids[1], "--yes"]);
  expect([box.filesHolding("pelican"), size() > 40_000_000]).toEqual([[], false]);
});

test("a text is taken out of memories and tasks, which stay, and a command that held it is not run", async () => {
  await using box = new WholeProject(OFF);
  const id = await box.remember(`Log in with ${MARKER} on staging`, `{"pin": "${MARKER}"}`);
  await box.json(["task", "create", "work", "--note", `Use ${MARKER}, then pass`]);
  const { workspace } = await box.json(["task", "claim", "work", "--worktree"]);
  box.git("-C", workspace, "commit", "--quiet", "--allow-empty", "--message", "Work");
  await box.json(["task", "complete", "work"]);
  await box.json(["task", "integrate", "enqueue", "work", "--verify-command", `touch ${box.base}/ran ${MARKER}`]);
  const preview = await box.run(["ledger", "erase", "--text", MARKER]);
  expect([preview.code, preview.stdout]).toEqual([
    1,
    expect.stringContaining("that text in memories; that text in tasks"),
  ]);

  await eraseText(box, MARKER);
  expect(box.filesHolding(MARKER)).toEqual([]);
  expect(await box.search("log in on staging")).toMatchObject([{ id, gist: "Log in with [erased] on staging" }]);
  expect((await box.run(["task", "integrate", "run"])).stdout).toContain("has been erased, so it was not run");
  expect(readdirSync(box.base)).not.toContain("ran");

  // Part of a state's name, too.
  await eraseText(box, "ting");
  await eraseText(box, "live");
  expect((await box.contents()).memories).toMatchObject([{ id, state: "live" }]);
});

test("a password that a program took from .env, or from its command, is kept nowhere", async () => {
  await using box = new WholeProject(OFF);
  box.write(".git/info/exclude", ".env*\n");
  box.write(".env.local", `\ufeffexport DB_PASSWORD="${MARKER}" # local\r\n`);
  await box.json(["install", ...ALL]);
  await box.run(["check", "--", "sh", "-c", "cut -d= -f2 .env.local; API_TOKEN=opensesame printenv API_TOKEN"]);
  const failed = toolCall(box.repo, "Bash", { command: "API_TOKEN=opensesame make seed" }, { session_id: "s" });
  const error = `Exit code 1\nError: cannot log in with ${MARKER} or opensesame`;
  await box.hook({ ...failed, hook_event_name: "PostToolUseFailure", error }, { args: ALL });
  expect(box.filesHolding("cannot log in with [DB_PASSWORD] or [API_TOKEN]")).not.toEqual([]);
  expect([box.filesHolding(MARKER), box.filesHolding("opensesame")]).toEqual([[box.path(".env.local")], []]);
});

test("a ledger that was tampered with is not made sound by an erase of a name", async () => {
  await using box = new WholeProject(OFF);
  await box.json(["session", "start", "--agent", MARKER]);
  for (const word of ["one", "two"]) await box.json(["check", "--", "echo", word]);
  box.sql("ledger.db", "DROP TRIGGER entry_is_fixed");
  box.sql("ledger.db", "UPDATE entry SET at = 1 WHERE seq = 2");
  await eraseText(box, MARKER);
  expect(box.filesHolding(MARKER)).toEqual([]);
  expect(JSON.parse((await box.run(["ledger", "verify", "--json"])).stdout).damage).toMatchObject([
    { seq: 2, kind: "edited" },
  ]);
});

test("an undone write stays exact, and an erase or a drop takes it whole with its traces", async () => {
  await using box = new WholeProject(OFF);
  await box.json(["install", ...ALL]);
  box.write(
    ".rutter/config.toml",
    '[guardrails.no-todo]\non = ["src/**"]\ncheck = "text-ban"\npattern = "TODO"\nmessage = "No."\n',
  );
  for (const erase of [() => eraseText(box, MARKER), () => box.json(["undo", "drop", "--all"])]) {
    const line = `// TODO ask about ${MARKER}`;
    const script = box.write("note.sh", `printf '${line}' >> src/app.ts\n`);
    const call = toolCall(box.repo, "Bash", { command: "sh note.sh" }, { tool_use_id: crypto.randomUUID() });
    await box.hook(call, { args: ALL });
    box.write("src/app.ts", `start();\n${line}`);
    await box.hook({ ...call, hook_event_name: "PostToolUse", tool_response: {} }, { args: ALL });
    rmSync(script);
    await box.json(["backup"]);
    const kept = box.filesHolding(MARKER).filter((path) => path.endsWith("/kept"));
    expect(kept.map((path) => readFileSync(path, "utf8"))).toEqual(Array(2).fill(`start();\n${line}`));
    await erase();
    expect(box.filesHolding(MARKER)).toEqual([]);
  }
});

test("data keeps its shape when a phrase is taken out of it", () => {
  const phrase = fc.string({ minLength: 12, unit: fc.constantFrom(...'xyz "\\\n{},:1é') });
  const shapeOf = (data) => JSON.stringify(data, (_, value) => (typeof value === "string" ? "" : value));
  fc.assert(
    fc.property(phrase, fc.string(), (secret, around) => {
      const data = {
        list: [around + secret, 1],
        inner: JSON.stringify({ text: secret + around }),
        at: 111111111111111,
      };
      const edited = JSON.parse(new Phrases([secret]).without(JSON.stringify(data)));
      expect(shapeOf(edited)).toBe(shapeOf(data));
      for (const text of [edited.list[0], JSON.parse(edited.inner).text]) expect(text).toContain("erased");
    }),
    { seed: 3 },
  );
});

test("an erased entry's lines go from what a task quotes, and not from its scope, commit or title", async () => {
  await using box = new WholeProject({ ...OFF, model: false });
  const [scope, line] = ["src/billing/invoices.ts", `Cannot log in as ${MARKER}`];
  await box.json(["task", "create", "work", "--title", `Mend ${scope}`, "--scope", scope, "--note", `Saw: ${line}`]);
  await box.json(["task", "claim", "work", "--worktree"]);
  const rows = () => box.sql("tasks.db", "SELECT title, scopes, globs, start_commit FROM task");
  const before = rows();
  expect(JSON.stringify(before)).toContain(scope);
  await box.json(["check", "--", "sh", "-c", `git rev-parse HEAD; echo ${scope}; echo ${line}`]);
  await box.json(["ledger", "erase", "1", "2", "3", "--yes"]);
  expect([rows(), box.filesHolding(MARKER)]).toEqual([before, []]);
});

test("a short text is erased from a memory or a note of one word", async () => {
  await using box = new WholeProject({ ...OFF, model: false });
  await box.remember("The staging login", "admin/pelican47");
  await box.json(["task", "create", "work", "--note", "pelican47"]);
  await eraseText(box, "pelican47");
  expect(box.filesHolding("pelican47")).toEqual([]);
  expect((await box.contents()).memories).toMatchObject([{ content: "admin/[erased]" }]);
});

test("a bundle's report is redacted, as a printed one is", async () => {
  await using box = new WholeProject({ ...OFF, model: false });
  box.write(".rutter/config.toml", `[checks.api]\nrun = "API_TOKEN=${MARKER} make test"\n`);
  await box.json(["check", "--", "echo", "one"]);
  await box.json(["bundle", "create", `${box.base}/bundle`]);
  for (const name of ["report.json", "report.md"])
    expect(readFileSync(`${box.base}/bundle/${name}`, "utf8")).not.toContain(MARKER);
});
