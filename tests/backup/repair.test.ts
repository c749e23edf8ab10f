import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { chmodSync, copyFileSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { salvage } from "../../src/core/store/salvage.ts";
import { holds } from "../support/property.ts";
import { BINARY } from "../support/sandbox.ts";
import { ALL, DATABASES, WholeProject } from "../support/whole-project.ts";

const PAGE = 4096;
const GARBAGE = "Not a database. ".repeat(500);

async function fix(box) {
  const { checks } = await box.json(["doctor", "--fix"]);
  return checks.flatMap(({ level, name, detail }) => (level === "fixed" ? `${name}: ${detail}` : [])).join("\n");
}

function spoilPage(box, file, pick) {
  const bytes = readFileSync(join(box.state, file));
  const start = Math.floor(pick(bytes) / PAGE) * PAGE;
  writeFileSync(join(box.state, file), bytes.fill(0xab, start, start + PAGE));
  return bytes;
}

const rootOf = (box, file, name) =>
  (box.sql(file, `SELECT rootpage FROM sqlite_schema WHERE name = '${name}'`)[0][0] - 1) * PAGE;
const setAside = (box, file) =>
  [...new Bun.Glob(`damaged/*/${file}`).scanSync({ cwd: box.state, absolute: true })].map((path) => readFileSync(path));

test("databases that cannot be read at all are kept, and the last backup takes their place", async () => {
  await using box = await WholeProject.stocked();
  const before = await box.contents();
  await box.json(["backup"]);
  for (const file of [...DATABASES, "sessions.db", "knowledge/index.db"]) box.write(join(box.state, file), GARBAGE);
  expect(await box.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining("rutter doctor --fix") });
  expect(await box.run(["backup"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("tasks store is damaged"),
  });

  expect((await fix(box)).match(/took its place/g)).toHaveLength(4);
  expect(await box.contents()).toEqual(before);
  expect(DATABASES.flatMap((file) => setAside(box, file).map(String))).toEqual(Array(4).fill(GARBAGE));
  expect((await box.run(["knowledge", "search", "signing key"])).stdout).toContain("docs/runbook.md");
  // Later runs may have been lost, so the ledger says that it has a break.
  expect((await box.run(["ledger", "verify"])).code).toBe(1);
  expect(await fix(box)).toBe("");
  await box.json(["memory", "erase", before.memories[0].id, "--yes"]);
  expect(box.filesHolding(before.memories[0].gist)).toEqual([]);
});

test("damage to an index or a header loses nothing, even with no backup", async () => {
  await using box = await WholeProject.stocked();
  const before = await box.contents();
  for (const [file, name] of [
    ["memory.db", "passage"],
    ["ledger.db", "entry_by_subject"],
    ["tasks.db", "task_in_order"],
  ]) {
    const root = rootOf(box, file, name);
    spoilPage(box, file, () => root);
  }
  writeFileSync(join(box.state, "knowledge.db"), GARBAGE.slice(0, 100), { flag: "r+" });
  expect((await fix(box)).match(/nothing was lost/g)).toHaveLength(4);
  expect(await box.contents()).toEqual(before);
  expect((await box.search("postgres"))[0].key).toBe("database");
  expect(await box.json(["ledger", "verify"])).toMatchObject({ sound: true });
});

test("a bad page among the memories costs only what no backup has", async () => {
  await using box = new WholeProject();
  const numbered = (from, length) =>
    Array.from({ length }, (_, at) => ({ gist: `Lesson ${from + at}.`, content: `Body ${from + at} `.repeat(20) }));
  await box.import(numbered(0, 200));
  await box.json(["backup"]);
  const [[id]] = box.sql("memory.db", "SELECT id FROM memory WHERE gist = 'Lesson 100.'");
  await box.json(["memory", "fetch", id]);
  await box.json(["memory", "amend", id, "--gist", "Lesson 100, amended."]);
  await box.json(["memory", "amend", id, "--gist", "Lesson 100, again."]);
  await box.import(numbered(200, 100));
  await box.json(["service", "stop"]);
  box.sql("memory.db", "VACUUM");
  const spoilt = spoilPage(box, "memory.db", (bytes) => bytes.indexOf("Lesson 100, again."));

  expect(await fix(box)).toMatch(/taken from the backup .* 300 memories.*look them over: \[\w{8}\]\.$/);
  expect(setAside(box, "memory.db")).toEqual([spoilt]);
  await box.json(["memory", "fetch", id]);
  await box.json(["memory", "amend", id, "--gist", "Lesson 100, once more."]);
  expect((await box.run(["memory", "history", id])).stdout).toContain("Lesson 100, amended.");
  expect((await box.search("Lesson 299"))[0].gist).toBe("Lesson 299.");
});

test("salvage invents no row, owns up to any loss, and loses little more than the bad page held", () => {
  const store = { database: { migrations: ["CREATE TABLE t (id INTEGER PRIMARY KEY, body TEXT NOT NULL) STRICT"] } };
  const bodyOf = (id) => `row ${id} `.repeat(12);
  const folder = mkdtempSync(join(tmpdir(), "rutter-test-"));
  const [whole, from, to] = ["whole", "from", "to"].map((name) => join(folder, name));
  {
    using db = new Database(whole);
    db.run(`${store.database.migrations[0]}; PRAGMA user_version = 1; BEGIN`);
    for (let id = 1; id <= 1000; id++) db.run("INSERT INTO t VALUES (?, ?)", [id, bodyOf(id)]);
    db.run("COMMIT");
  }
  const pages = Bun.file(whole).size / PAGE;
  holds(
    fc.property(fc.integer({ min: 2, max: pages - 1 }), fc.constantFrom(0, 0xab, 0xff, "cut"), (page, how) => {
      const bytes = readFileSync(whole);
      const spoilt = how === "cut" ? bytes.subarray(0, page * PAGE) : bytes.fill(how, page * PAGE, (page + 1) * PAGE);
      writeFileSync(from, spoilt);
      rmSync(to, { force: true });
      expect(salvage(from, to, store).lost).toEqual(["t"]);
      using db = new Database(to);
      const rows = db.query("SELECT id, body FROM t").all();
      expect(rows.filter(({ id, body }) => body !== bodyOf(id))).toEqual([]);
      expect(rows.length).toBeGreaterThanOrEqual(how === "cut" ? (page - 2) * 38 : 945);
    }),
    25,
  );
  rmSync(folder, { recursive: true });
});

test("an index that has silently gone wrong is built again, and sound vectors are kept", async () => {
  await using box = await WholeProject.stocked({ model: true });
  const vectors = box.sql("memory.db", "SELECT id FROM passage_vector WHERE passage = 3");
  box.sql("memory.db", "DELETE FROM passage WHERE body LIKE '%db-up%'");
  box.sql("memory.db", "DELETE FROM passage_vector WHERE passage = 2");
  expect(await fix(box)).toContain("wrong about 2 memories");
  expect((await box.search("postgres"))[0].key).toBe("database");
  expect(box.sql("memory.db", "SELECT id FROM passage_vector WHERE passage = 3")).toEqual(vectors);

  box.sql("memory.db", "INSERT INTO passage_text (passage_text) VALUES ('delete-all')");
  expect((await box.run(["doctor"])).stdout).toContain("text index is damaged");
  expect(await fix(box)).toContain("wrong about 3 memories");
  expect(readdirSync(box.state)).not.toContain("damaged");
});

test("wiring is repaired with the same components, no new approvals, and the user's settings as they were", async () => {
  await using box = new WholeProject();
  const binary = join(box.base, "rutter");
  copyFileSync(BINARY, binary);
  await box.json(["install", "--components", "guards,tasks", "--no-trust-tools"], { binary });
  rmSync(binary);
  const settings = JSON.parse(box.read(".claude/settings.local.json"));
  delete settings.hooks.PreToolUse;
  box.write(".claude/settings.local.json", JSON.stringify({ ...settings, mine: true }));
  chmodSync(box.state, 0o755);
  expect((await box.run(["doctor"])).code).toBe(1);

  expect(await fix(box)).toMatch(/settings\.local\.json[\s\S]*yours alone/);
  const { hooks, mine, permissions } = JSON.parse(box.read(".claude/settings.local.json"));
  expect([hooks.PreToolUse[0].hooks[0], mine, permissions.allow]).toEqual([
    expect.objectContaining({ command: `${BINARY}-guard`, args: expect.arrayContaining(["guards,tasks"]) }),
    true,
    undefined,
  ]);
});

test("garbage in any small file of the state is mended, as is a harness's deleted settings file", async () => {
  await using box = await WholeProject.stocked();
  await box.json(["install", "--harness", "gemini-cli", ...ALL]);
  await box.json(["task", "claim", "first"]);
  await box.json(["memory", "remember", "An anchored lesson.", "See it.", "--file", "src/app.ts"]);
  await box.turn();
  await box.json(["backup"]);
  await box.json(["service", "stop"]);
  const before = await box.contents();
  for (const file of new Bun.Glob("**").scanSync(box.state))
    if (!/\.db|\.components$|^ledger.head$/.test(file)) box.write(join(box.state, file), Buffer.alloc(300, 0xfe));
  rmSync(box.path(".gemini/settings.json"));
  expect(await fix(box)).toContain(".gemini/settings.json");
  expect(await box.contents()).toEqual(before);
  expect((await box.turn()).stops).toEqual(["deny"]);
});

test("the doctor's trial of the prompt hook keeps no memory's text", async () => {
  await using box = new WholeProject({ model: true });
  await box.json(["install"]);
  const id = await box.remember("The zebrafinch account fails.", "It is a quokka.");
  await box.json(["doctor"]);
  await box.json(["memory", "erase", id, "--yes"]);
  expect(box.filesHolding("zebrafinch")).toEqual([]);
});
