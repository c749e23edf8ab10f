import type { Database } from "bun:sqlite";
import { handOver } from "../base/environment.ts";
import { codeOf } from "../base/failure.ts";
import { statIfThere } from "../base/files.ts";
import { stillPresent } from "./presence.ts";
import { progressAfterAnyLoss, readMark, setWrites, writeMark } from "./write-marks.ts";

export const whyReadOnly = new WeakMap<Database, unknown>();

export const isBusy = (error: unknown): boolean =>
  /^(?:SQLITE_(?:BUSY|LOCKED)|store_(?:busy|elsewhere))/.test(codeOf(error));
export const isDamage = (error: unknown): boolean => /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error));
const isUnwritable = (error: unknown): boolean => /^SQLITE_(READONLY|CANTOPEN|FULL|IOERR)/.test(codeOf(error));

export function scalar<T>(db: Database, sql: string, ...params: (string | number)[]): T | undefined {
  return db.query(sql).values(...params)[0]?.[0] as T | undefined;
}

/** Reading a WAL database takes side files, which a read-only or full disk refuses. Without a log none is needed. */
export function uriWithoutWriting(path: string, cause: unknown): string {
  if (!isUnwritable(cause) || !statIfThere(path)?.size || statIfThere(`${path}-wal`)?.size) throw cause;
  return `${Bun.pathToFileURL(path).href}?immutable=1`;
}

export function requireWritable(db: Database): void {
  if (whyReadOnly.has(db)) throw whyReadOnly.get(db);
}

/** The connections to what cannot be rebuilt. */
export const openDurables = new Set<Database>();

/** Takes the write lock first, so that what `work` reads still holds when it writes. A durable store counts the write. */
export function transact<T>(db: Database, work: () => T): T {
  if (!openDurables.has(db) || db.inTransaction) return transactUncounted(db, work);
  const changes = (): number | undefined => scalar(db, "SELECT total_changes()");
  const [result, progress] = transactUncounted(db, () => {
    const [progress, before] = [progressAfterAnyLoss(db), changes()];
    const result = work();
    if (changes() !== before) setWrites(db, ++progress.writes);
    return [result, progress] as const;
  });
  try {
    if (progress.writes > 0 || readMark(db.filename)) writeMark(db.filename, progress);
  } catch {
    // The write has committed, and a mark may lag.
  }
  return result;
}

/** For what can be made again, whose loss is none. */
export function transactUncounted<T>(db: Database, work: () => T): T {
  requireWritable(db);
  stillPresent();
  try {
    return db.transaction(work).immediate();
  } catch (error) {
    // A hook can wait for another writer, which the service must not.
    if (isBusy(error)) handOver();
    throw error;
  }
}

export function snapshot<T>(db: Database, work: () => T): T {
  return db.transaction(work).deferred();
}

/** Remembers what is worked out from a database, until that is next written to. */
export function databaseCache<Value>(): (db: Database, key: string, make: () => Value) => Value {
  const known = new WeakMap<Database, { stamp: string; values: Map<string, Value> }>();
  return (db, key, make) => {
    const stamp = changeStamp(db);
    const own = known.get(db);
    const values = own?.stamp === stamp && own.values.size < 1000 ? own.values : new Map<string, Value>();
    known.set(db, { stamp, values });
    return values.getOrInsertComputed(key, make);
  };
}

/** Differs after any write, by this connection or another. */
export function changeStamp(db: Database): string {
  return `${scalar(db, "PRAGMA data_version")} ${scalar(db, "SELECT total_changes()")}`;
}
