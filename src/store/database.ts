import { constants } from "bun:sqlite";
import { rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf, Failure } from "../base/failure.ts";
import { fileIdentity, statIfThere } from "../base/files.ts";
import { Database } from "./sqlite.ts";

export interface DatabaseOptions {
  /** Append only: a released entry is never edited. */
  migrations: readonly string[];
  /** Whether a commit must survive a power cut. */
  durable: boolean;
  /** How long to wait for another writer. */
  patienceMs: number;
}

// The default is 20, which a search alone would cycle through, compiling each statement afresh.
Database.MAX_QUERY_CACHE_SIZE = 200;

const openFiles = new Map<string, string | undefined>();
const whyReadOnly = new WeakMap<Database, unknown>();

export const isBusy = (error: unknown): boolean => /^SQLITE_(BUSY|LOCKED)/.test(codeOf(error));
export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error));
const isUnwritable = (error: unknown): boolean => /^SQLITE_(READONLY|CANTOPEN|FULL|IOERR)/.test(codeOf(error));

export function scalar<T>(db: Database, sql: string, ...params: (string | number)[]): T | undefined {
  return db.query(sql).values(...params)[0]?.[0] as T | undefined;
}

function formatVersion(db: Database, path: string, { migrations }: DatabaseOptions): number {
  const version = scalar<number>(db, "PRAGMA user_version") ?? 0;
  if (version <= migrations.length) return version;
  throw new Failure(
    "store_too_new",
    `${path} was written by a newer Rutter (format ${version}; this one reads up to ${migrations.length}). ` +
      "Upgrade Rutter. Nothing was changed.",
  );
}

/** The switch needs a lock that SQLite does not wait for, and first runs often start together. */
function switchToWal(db: Database, patienceMs: number): void {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      db.run("PRAGMA journal_mode = WAL");
      return;
    } catch (error) {
      if (!isBusy(error) || Date.now() > deadline) throw error;
      Bun.sleepSync(5);
    }
  }
}

function prepare(db: Database, path: string, options: DatabaseOptions): Database {
  try {
    db.run(`PRAGMA busy_timeout = ${options.patienceMs}`);
    const isCurrent = formatVersion(db, path, options) === options.migrations.length;
    db.run(`PRAGMA synchronous = ${options.durable ? "FULL" : "OFF"}; PRAGMA fullfsync = ON`);
    if (isCurrent) return db;
    switchToWal(db, options.patienceMs);
    transact(db, () => {
      // Read again under the write lock: another process may have migrated meanwhile.
      for (const sql of options.migrations.slice(formatVersion(db, path, options))) db.run(sql);
      db.run(`PRAGMA user_version = ${options.migrations.length}`);
    });
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

/** Reading a WAL database takes side files, which a read-only or full disk refuses. Without a log none is needed. */
function openWithoutWriting(path: string, options: DatabaseOptions, cause: unknown): Database {
  if (!isUnwritable(cause) || !statIfThere(path)?.size || statIfThere(`${path}-wal`)?.size) throw cause;
  const uri = `${Bun.pathToFileURL(path).href}?immutable=1`;
  const db = prepare(new Database(uri, constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI), path, options);
  whyReadOnly.set(db, cause);
  return db;
}

/** Where the folder does not exist the database is empty and in memory, so that a read creates nothing. */
export function openDatabase(path: string, options: DatabaseOptions): Database {
  if (!statIfThere(dirname(path))) return prepare(new Database(":memory:"), path, options);
  if (!statIfThere(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  openFiles.set(path, fileIdentity(path));
  try {
    return prepare(new Database(path), path, options);
  } catch (error) {
    return openWithoutWriting(path, options, error);
  }
}

/** Only for a database that can be done without, or built again. */
export function discardDatabase(path: string): void {
  for (const suffix of ["-wal", "-shm", ""]) rmSync(path + suffix, { force: true });
}

export function requireWritable(db: Database): void {
  if (whyReadOnly.has(db)) throw whyReadOnly.get(db);
}

/** Takes the write lock first, so that what `work` reads still holds when it writes. */
export function transact<T>(db: Database, work: () => T): T {
  requireWritable(db);
  return db.transaction(work).immediate();
}

export function snapshot<T>(db: Database, work: () => T): T {
  return db.transaction(work).deferred();
}

/** Differs after any write, by this connection or another. */
export function changeStamp(db: Database): string {
  return `${scalar(db, "PRAGMA data_version")} ${scalar(db, "SELECT total_changes()")}`;
}

/** Whether a database that this process opened has since been deleted, moved or replaced. */
export function anyDatabaseReplaced(): boolean {
  return [...openFiles].some(([path, identity]) => fileIdentity(path) !== identity);
}
