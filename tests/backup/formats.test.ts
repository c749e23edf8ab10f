// Every format that a store has had must open, whole, in this release.
import { Database } from "bun:sqlite";
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { BACKUP_FORMAT } from "../../src/core/store/backups/manifest.ts";
import { tablesOf } from "../../src/core/store/tables.ts";
import { durableStores } from "../../src/entry/backup/stores.ts";
import { WholeProject } from "../support/whole-project.ts";

const stores = await durableStores();
const upTo = (last) => Array.from({ length: last }, (_, at) => at + 1);

const SHOWN = {
  memory: [["memory", "export"], /compose up db first. Ça marche, 测试.*make db-up/],
  knowledge: [["knowledge", "search", "signing key"], /docs\/runbook\.md/],
  guards: [["undo", "list"], /src\/app\.ts/],
  evidence: [["ledger", "verify"], /The ledger is sound: [1-9]/],
  tasks: [["task", "show", "api"], /Add the orders endpoint[\s\S]*schema/],
};

const unpack = (name, into) =>
  new Bun.Archive(readFileSync(join(import.meta.dir, `../fixtures/formats/${name}.tar.gz`))).extract(into);

function rowsIn(path) {
  using db = new Database(path);
  return Object.fromEntries(tablesOf(db).map((table) => [table, db.query(`SELECT * FROM ${table}`).all()]));
}

async function expectShown(box, name) {
  const [args, pattern] = SHOWN[name];
  expect(await box.run(args)).toMatchObject({ code: 0, stdout: expect.stringMatching(pattern) });
}

test.each(
  stores.flatMap((store) => upTo(store.database?.migrations.length ?? 1).map((format) => [store.name, format, store])),
)("%s in format %d opens whole, and is backed up before it is migrated", async (name, format, { database }) => {
  await using box = new WholeProject();
  await unpack(`${name}-${format}`, box.state);
  const before = database && rowsIn(join(box.state, database.file));
  await Promise.all([expectShown(box, name), expectShown(box, name)]);
  if (!database) return;
  expect(rowsIn(join(box.state, database.file))).toMatchObject(before);
  const { backups } = await box.json(["backup", "list"]);
  expect(backups.map(({ path }) => rowsIn(join(path, database.file)))).toEqual(
    format < database.migrations.length ? [before] : [],
  );
});

test.each(upTo(BACKUP_FORMAT))("a backup in format %d restores", async (format) => {
  await using box = new WholeProject();
  await unpack(`backup-${format}`, join(box.base, "backup"));
  await box.json(["restore", join(box.base, "backup")]);
  for (const { name } of stores) await expectShown(box, name);
});

test("an erase reaches a copy in an older format, which still restores", async () => {
  await using box = new WholeProject();
  await unpack("memory-1", box.state);
  const [{ id }] = await box.search("postgres container");
  await box.json(["memory", "erase", id, "--yes"]);
  expect(box.filesHolding("db-up")).toEqual([]);
  const { backups } = await box.json(["backup", "list"]);
  expect(await box.json(["restore", backups[0].name, "--yes"])).toMatchObject({ stores: [{ now: 2, in_backup: 2 }] });
});
