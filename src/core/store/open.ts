import { constants } from "bun:sqlite";
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { handOver } from "../base/environment.ts";
import { Failure } from "../base/failure.ts";
import { fileIdentity, statIfThere } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { isBusy, isDamage, openDurables, scalar, transact, uriWithoutWriting, whyReadOnly } from "./database.ts";
import type { DatabaseStore } from "./durable.ts";
import { bePresent, isStateWanted } from "./presence.ts";
import { Database } from "./sqlite.ts";
import { renewIdentity } from "./write-marks.ts";

export interface DatabaseOptions {
  /** From the state folder. */
  file: string;
  /** Append only: a released entry is never edited. */
  migrations: readonly string[];
  /** How long to wait for another writer. */
  patienceMs: number;
}

/** A durable store's commits survive a power cut, and it is backed up before it is migrated. */
type Opened = DatabaseStore | { name?: undefined; database: DatabaseOptions };

/** Each open file, with what tells that it is still the one that this process knows. */
const openFiles = new Map<Database, { path: string; identity: string | undefined; format: number }>();

let patienceLimit = Number.POSITIVE_INFINITY;

export function limitPatience(limitMs: number): void {
  patienceLimit = limitMs;
}

/** Keeps this process present in the state until it is closed. */
class StateDatabase extends Database {
  presence: Disposable | undefined;

  override close(throwOnError?: boolean): void {
    openDurables.delete(this);
    openFiles.delete(this);
    try {
      super.close(throwOnError);
    } finally {
      this.presence?.[Symbol.dispose]();
    }
  }

  override [Symbol.dispose](): void {
    this.close();
  }
}

// The default is 20, which a search alone would cycle through, compiling each statement afresh.
Database.MAX_QUERY_CACHE_SIZE = 200;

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

function prepare(db: StateDatabase, project: Project, store: Opened): StateDatabase {
  const { database } = store;
  const { file, migrations } = database;
  const patienceMs = Math.min(database.patienceMs, patienceLimit);
  const currentFormat = (): number => formatVersion(db, join(project.stateDir, file), database);
  try {
    db.run(`PRAGMA busy_timeout = ${patienceMs}`);
    const isCurrent = currentFormat() === migrations.length;
    db.run(`PRAGMA synchronous = ${store.name ? "FULL" : "OFF"}; PRAGMA fullfsync = ON`);
    // So that an erase need not write the whole file afresh.
    if (store.name) db.run("PRAGMA secure_delete = ON");
    if (isCurrent) return db;
    switchToWal(db, patienceMs);
    transact(db, () => {
      // Read again under the write lock: another process may have migrated meanwhile.
      const format = currentFormat();
      if (store.name && format > 0 && format < migrations.length)
        (require("./backups/write.ts") as typeof import("./backups/write.ts")).backUpBeforeMigrating(project, store);
      for (const sql of migrations.slice(format)) db.run(sql);
      db.run(`PRAGMA user_version = ${migrations.length}`);
      if (format === 0) renewIdentity(db);
    });
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function openFile(path: string, project: Project, store: Opened): StateDatabase {
  if (!statIfThere(path)) writeFileSync(path, "", { flag: "a", mode: 0o600 });
  else if (!statIfThere(path)?.isFile())
    throw new Failure("not_a_file", `${path} is not a file. Move it away, then run \`rutter doctor --fix\`.`);

  try {
    return prepare(new StateDatabase(path), project, store);
  } catch (error) {
    // What is opened without writing is a snapshot, which the service would go on answering from.
    handOver();
    const flags = constants.SQLITE_OPEN_READONLY | constants.SQLITE_OPEN_URI;
    const db = prepare(new StateDatabase(uriWithoutWriting(path, error), flags), project, store);
    whyReadOnly.set(db, error);
    return db;
  }
}

/** Where the folder does not exist the database is empty and in memory, so that a read creates nothing. */
export function openDatabase(project: Project, store: Opened): Database {
  const path = join(project.stateDir, store.database.file);
  if (!statIfThere(dirname(path))) return prepare(new StateDatabase(":memory:"), project, store);
  let presence: Disposable | undefined;
  try {
    presence = bePresent(project.stateDir, Math.min(store.database.patienceMs, patienceLimit));
    const identity = fileIdentity(path);
    const db = Object.assign(openFile(path, project, store), { presence });
    openFiles.set(db, { path, identity: identity ?? fileIdentity(path), format: store.database.migrations.length });
    if (store.name) openDurables.add(db);
    return db;
  } catch (error) {
    presence?.[Symbol.dispose]();
    if (isBusy(error)) handOver();
    throw error;
  }
}

/** Only for a database that can be done without, or built again. */
export function discardDatabase(path: string, suffixes = ["-wal", "-shm", ""]): void {
  for (const suffix of suffixes) rmSync(path + suffix, { force: true });
}

/** Reads the whole file. A text index that merely disagrees with its table is no damage, since it can be built again. */
export function isDamaged(project: Project, store: Opened): boolean {
  if (!statIfThere(join(project.stateDir, store.database.file))) return false;
  try {
    using db = openDatabase(project, store);
    return (db.query("PRAGMA integrity_check").values().flat() as string[]).some((line) => !/^ok$|fts5/i.test(line));
  } catch (error) {
    if (isDamage(error)) return true;
    throw error;
  }
}

export const openConnectionTo = (path: string): Database | undefined =>
  openDurables.values().find(({ filename }) => filename === path);

/** To a durable store, through a connection that is still open. */
export const hasWritten = (): boolean => openDurables.values().some((db) => scalar(db, "SELECT total_changes()"));

/** Whether a database that this process has open has since been deleted, moved, replaced, or migrated by a newer Rutter. */
export function anyDatabaseReplaced(stateDir = ""): boolean {
  const hasMoved = (db: Database, format: number): boolean => {
    try {
      return scalar(db, "PRAGMA user_version") !== format;
    } catch (error) {
      return !isBusy(error);
    }
  };
  return openFiles
    .entries()
    .some(
      ([db, { path, identity, format }]) =>
        path.startsWith(`${stateDir}/`) && (fileIdentity(path) !== identity || hasMoved(db, format)),
    );
}

/** The system has the same pages cached. */
export function freePageCaches(): void {
  for (const db of openFiles.keys()) db.run("PRAGMA shrink_memory");
}

/** For a process that stays long, which should then close its databases and end. */
export const mustGiveWay = (): boolean => anyDatabaseReplaced() || isStateWanted();
