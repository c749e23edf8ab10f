import { Database } from "bun:sqlite";
import { describe, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canMount, DISKS, UNSHARE } from "../support/disks.ts";
import { ABOUT_DATABASE, DATABASE, LESSONS } from "../support/lessons.ts";
import { BINARY, Sandbox } from "../support/sandbox.ts";

async function stocked() {
  const box = new Sandbox({ model: false });
  await box.import(LESSONS);
  return box;
}

function runSql(box, sql) {
  using db = new Database(join(box.state, "memory.db"));
  db.run(sql);
}

async function expectClearRefusal(box, message) {
  for (const args of [
    ["search", "postgres"],
    ["remember", "A gist.", "Content."],
  ]) {
    const { code, stderr } = await box.run(["memory", ...args]);
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
    expect(stderr).not.toMatch(/^\s+at /m);
  }
  await using mcp = await box.mcp();
  expect(await mcp.call("memory_list", {})).toMatchObject({ isError: true, text: expect.stringContaining(message) });
  expect(await box.run(["doctor"])).toMatchObject({ code: 1, stdout: expect.stringContaining(message) });
  const { context, notice } = await box.hook({ hook_event_name: "SessionStart" });
  expect([context, notice]).toEqual([expect.stringContaining("memory_remember"), expect.stringContaining(message)]);
}

test.each([
  ["damaged", (box) => writeFileSync(join(box.state, "memory.db"), "Not a database. ".repeat(500)), "is damaged"],
  ["newer", (box) => runSql(box, "PRAGMA user_version = 99"), "newer Rutter"],
])("a %s database is named and left untouched", async (_, spoil, message) => {
  await using box = await stocked();
  spoil(box);
  const before = readFileSync(join(box.state, "memory.db"));
  await expectClearRefusal(box, message);
  expect(await box.push(ABOUT_DATABASE)).toBe("");
  expect(readFileSync(join(box.state, "memory.db")).equals(before)).toBe(true);
});

test.each([
  ["[memory\n", "config.toml line 1 cannot be read"],
  ["[memory]\npush_limit = 9\n", "memory.push_limit must be at most 5"],
  ["[memory]\npush_limt = 1\n", "memory.push_limt is not known"],
  ["[Memory]\npush_limit = 1\n", '"Memory" is not known'],
])("the broken config %j stops commands and tools, but no hook", async (config, message) => {
  await using box = await stocked();
  box.write(".rutter/config.toml", config);
  await expectClearRefusal(box, message);
  expect(await box.push(ABOUT_DATABASE)).toContain(DATABASE.gist);
});

test("the project's config lies over the user's, however it was saved", async () => {
  await using box = await stocked();
  box.write(join(box.home, ".config/rutter/config.toml"), "[memory]\npush_limit = 0\n");
  expect(await box.push(ABOUT_DATABASE)).toBe("");
  box.write(".rutter/config.toml", "\ufeff# ours\r\n[memory]\r\npush_limit = 1 # one\r\n");
  expect(await box.push(ABOUT_DATABASE)).toContain(DATABASE.gist);
});

test.each([
  ["a missing index", (box) => runSql(box, "DROP TABLE passage_text")],
  ["an index in another format", (box) => runSql(box, "ALTER TABLE passage_format_2 RENAME TO passage_format_0")],
  ["damaged session state", (box) => writeFileSync(join(box.state, "sessions.db"), "Not a database. ".repeat(500))],
])("%s mends itself", async (_, spoil) => {
  await using box = await stocked();
  spoil(box);
  expect(await box.push(ABOUT_DATABASE, { session_id: "s" })).toContain(DATABASE.gist);
  expect(await box.push(ABOUT_DATABASE, { session_id: "s" })).toBe("");
});

test("an erase that a reader blocks says so, and finishes when repeated", async () => {
  await using box = await stocked();
  const [{ id }] = await box.search("postgres");
  const reader = new Database(join(box.state, "memory.db"));
  reader.run("BEGIN; SELECT count(*) FROM memory");
  expect((await box.run(["memory", "erase", id, "--yes"])).stderr).toContain("may still be on disk");
  reader.close();
  expect((await box.run(["doctor"])).stdout).toContain(`rutter memory erase ${id} --yes`);
  expect(await box.json(["memory", "erase", id, "--yes"])).toMatchObject({ erased: true });
  expect(readFileSync(join(box.state, "memory.db"), "latin1")).not.toContain("Postgres");
});

test("a service that cannot write does not start, since it would serve a frozen store", async () => {
  await using box = await stocked();
  const script = `trap '' XFSZ; ulimit -f 0; exec "$0" service --part search`;
  expect((await box.run(["-c", script, BINARY], { binary: "sh" })).code).toBe(1);
});

describe.skipIf(!canMount).each(Object.entries(DISKS))("on a %s disk", (kind, script) => {
  test("reads and the push work, writes are refused clearly, and nothing is lost", async () => {
    await using box = await stocked();
    const before = (await box.run(["memory", "export"])).stdout;
    const [{ id }] = Bun.JSONL.parse(before);
    const wrapped = [...UNSHARE, script, "sh", BINARY];
    const options = { binary: "unshare", env: { STATE: box.state } };
    const run = (...args) => box.run([...wrapped, "memory", ...args], options);

    expect((await run("search", "postgres")).stdout).toContain(DATABASE.gist);
    expect((await run("fetch", id)).stdout).toContain(DATABASE.content);
    expect(await box.push(ABOUT_DATABASE, {}, { ...options, args: [...wrapped, "hook"] })).toContain(DATABASE.gist);
    const cause = kind === "full" ? "the disk is full" : "is read-only or closed to this process";
    for (const args of [
      ["remember", "A gist.", "Content."],
      ["amend", id, "--content", "New."],
      ["erase", id, "--yes"],
    ]) {
      expect(await run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    await using mcp = await box.mcp({ command: "unshare", args: [...wrapped, "mcp"], env: options.env });
    expect(await mcp.call("memory_remember", { gist: "A gist.", content: "Content." })).toMatchObject({
      isError: true,
      text: expect.stringContaining(kind),
    });
    expect((await box.run(["memory", "export"])).stdout).toBe(before);
  });
});
