// A durable store counts its writes, and a mark outside it repeats the count after each commit. The mark may lag but
// never leads, so a store that is behind its mark has lost writes that it had acknowledged.
import type { Database } from "bun:sqlite";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname } from "node:path";
import { readOwn, statIfThere, writeAtomically } from "../base/files.ts";

export const MARKS_FOLDER = "written";
export const COUNT_TABLE = "write_count";

export interface Progress {
  /** Random, and the same for as long as one history goes on. Copies carry it along. */
  identity: number;
  writes: number;
}

export interface Loss {
  /** Where the store had got to. */
  had: Progress;
  /** How many of those writes it still has. Null if it was deleted or emptied. */
  left: number | null;
}

export const markPath = (database: string): string => `${dirname(database)}/${MARKS_FOLDER}/${basename(database)}`;

const lossPath = (database: string): string => `${markPath(database)}.lost`;

const first = (db: Database, sql: string): number => Number(db.query(sql).values()[0]?.[0] ?? 0);

export function progressOf(db: Database): Progress {
  const isCounted = first(db, `SELECT count(*) FROM main.sqlite_schema WHERE name = '${COUNT_TABLE}'`);
  return {
    identity: first(db, "PRAGMA main.application_id"),
    writes: isCounted && first(db, `SELECT writes FROM main.${COUNT_TABLE}`),
  };
}

export const renewIdentity = (db: Database): unknown =>
  db.run(`PRAGMA application_id = ${crypto.getRandomValues(new Int32Array(1))[0]}`);

/** The table is in no migration, since a Rutter that does not know of it can use the store all the same. */
export function setWrites(db: Database, writes: number): void {
  db.query(`CREATE TABLE IF NOT EXISTS ${COUNT_TABLE} (writes INTEGER NOT NULL)`).run();
  db.query(`REPLACE INTO ${COUNT_TABLE} (rowid, writes) VALUES (1, ?)`).run(writes);
}

export function readMark(database: string): Progress | undefined {
  const [, identity, writes] = /^(-?\d+) (\d+) *\n$/.exec(readOwn(markPath(database)) ?? "") ?? [];
  return writes ? { identity: Number(identity), writes: Number(writes) } : undefined;
}

/** In place and at one length, so that no reader meets an empty file and no commit waits for a rename. */
export function writeMark(database: string, { identity, writes }: Progress): void {
  const [path, mark] = [markPath(database), readMark(database)];
  if (mark?.identity === identity && mark.writes >= writes) return;
  if (!mark) mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileSync(path, `${`${identity} ${writes}`.padEnd(31)}\n`, { flag: mark ? "r+" : "w", mode: 0o600 });
}

export function lossBetween(had: Progress | undefined, now: Progress | undefined): Loss | undefined {
  if (!had) return undefined;
  if (had.identity !== now?.identity) return { had, left: null };
  return had.writes > now.writes ? { had, left: now.writes } : undefined;
}

export const notedLoss = (database: string): Loss | undefined =>
  Bun.JSONL.parseChunk(readOwn(lossPath(database)) ?? "").values[0] as Loss | undefined;

/**
 * Call under the write lock. New writes would soon hide a loss, so it is noted, and the store begins a new history,
 * whose backups never take the place of the old one's.
 */
export function progressAfterAnyLoss(db: Database): Progress {
  const now = progressOf(db);
  const loss = lossBetween(readMark(db.filename), now);
  if (!loss) return now;
  if (!statIfThere(lossPath(db.filename))) writeAtomically(lossPath(db.filename), JSON.stringify(loss), 0o600);
  if (loss.left !== null) renewIdentity(db);
  return progressOf(db);
}

/** Once a person has chosen what the store is to hold. */
export function forgetMarks(database: string): void {
  for (const path of [markPath(database), lossPath(database)]) rmSync(path, { force: true });
}
