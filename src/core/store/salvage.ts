// Reads what can still be read of a damaged database.

import { truncateSync, writeFileSync } from "node:fs";
import { codeOf } from "../base/failure.ts";
import { sizeOf } from "../base/stat.ts";
import { isDamage, scalar } from "./database.ts";
import type { DatabaseStore } from "./durable.ts";
import { Database } from "./sqlite.ts";
import { openDraft, tablesOf } from "./tables.ts";
import { COUNT_TABLE } from "./write-marks.ts";

const [PAGE_BYTES, HEADER_BYTES, PAGE_COUNT_AT] = [4096, 100, 28];
const LAST_ROWID = 2 ** 40;
/** The stride over a bad stretch grows by this much, which is also the most that it overshoots by. */
const STRIDE_GROWTH = 1.02;

type Cell = string | number | Uint8Array | null;

/** Returns whether no row was lost. */
function copyRows(source: Database, target: Database, table: string): boolean {
  const columns = target.query("SELECT name FROM pragma_table_info(?)").values(table).flat();
  const insert = target.query(`INSERT OR IGNORE INTO "${table}" VALUES (${columns.map(() => "?").join()})`);
  const hasRowids = !scalar(target, "SELECT wr FROM pragma_table_list WHERE name = ?", table);
  const sql = hasRowids
    ? `SELECT rowid AS row_number, * FROM "${table}" WHERE rowid >= ? ORDER BY rowid`
    : `SELECT ? AS row_number, * FROM "${table}" NOT INDEXED`;
  let isWhole = true;
  for (let next = 0, misses = 0; next < LAST_ROWID; next += Math.round(STRIDE_GROWTH ** misses++)) {
    try {
      using rows = source.prepare<Record<string, Cell>, [number]>(sql);
      for (const { row_number, ...row } of rows.iterate(next)) {
        const isInOrder = Number(row_number) >= next;
        if (hasRowids && isInOrder) [next, misses] = [Number(row_number) + 1, 0];
        isWhole = insert.run(...Object.values(row)).changes === 1 && isInOrder && isWhole;
      }
      break;
    } catch (error) {
      if (/^SQLITE_(FULL|IOERR)/.test(codeOf(error))) throw error;
      isWhole = false;
      if (!hasRowids) break;
    }
  }
  return isWhole;
}

function formatOf(path: string): number {
  try {
    using db = new Database(path);
    return tablesOf(db).length && (scalar<number>(db, "PRAGMA user_version") ?? 0);
  } catch (error) {
    if (isDamage(error) || codeOf(error) === "SQLITE_ERROR") return 0;
    throw error;
  }
}

/** SQLite reads nothing of a file that is shorter than its header says, or whose header is spoilt. */
function renewHeader(path: string, format: number): void {
  using model = new Database(":memory:");
  model.run(`CREATE TABLE any (thing); PRAGMA user_version = ${format}`);
  const header = model.serialize().subarray(0, HEADER_BYTES);
  // With no count of pages it goes by the file's size.
  header.writeUInt32BE(0, PAGE_COUNT_AT);
  truncateSync(path, sizeOf(path) - (sizeOf(path) % PAGE_BYTES));
  writeFileSync(path, header, { flag: "r+" });
}

export interface Salvaged {
  /** The tables that lost rows. */
  lost: string[];
  /** How many things it held, if an index still says. */
  held: number | undefined;
  writes: number | undefined;
}

function ifReadable(db: Database, sql: string): number | undefined {
  try {
    return scalar<number>(db, sql);
  } catch {
    return undefined;
  }
}

/** Undefined when nothing of it can be read. It may write to `from`. */
export function salvage(from: string, to: string, { database }: DatabaseStore): Salvaged | undefined {
  if (formatOf(from) === 0) renewHeader(from, database.migrations.length);
  const format = formatOf(from);
  if (format < 1 || format > database.migrations.length) return undefined;
  using source = new Database(from);
  using target = openDraft(to);
  return target.transaction(() => {
    for (const sql of database.migrations.slice(0, format)) target.run(sql);
    target.run(`PRAGMA user_version = ${format}`);
    return {
      lost: tablesOf(target).filter((table) => !copyRows(source, target, table)),
      held: ifReadable(source, `SELECT count(*) FROM ${database.counted}`),
      writes: ifReadable(source, `SELECT writes FROM ${COUNT_TABLE}`),
    };
  })();
}

/** Adds the rows that `db` lacks from a database of the same format. */
export function fillFrom(path: string, db: Database, tables: string[]): void {
  db.run("ATTACH ? AS earlier", [path]);
  for (const table of tables) db.run(`INSERT OR IGNORE INTO main."${table}" SELECT * FROM earlier."${table}"`);
  db.run("DETACH earlier");
}
