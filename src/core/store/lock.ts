import { truncateSync } from "node:fs";
import { statIfThere } from "../base/files.ts";
import { isBusy, isDamage } from "./database.ts";
import { Database } from "./sqlite.ts";

// A connection that is garbage collected would let go of its lock.
const held = new Set<Database>();

/** A lock that the kernel frees when its holder dies, however it dies. SQLite is the portable way to take one. */
export function tryLock(path: string, patienceMs = 20): Disposable | undefined {
  const db = new Database(path);
  try {
    db.run(`PRAGMA busy_timeout = ${patienceMs}; PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE`);
  } catch (error) {
    db.close();
    if (isBusy(error)) return undefined;
    if (!isDamage(error)) throw error;
    // The file itself is always empty, so nobody can be holding this one.
    truncateSync(path);
    return tryLock(path, patienceMs);
  }
  held.add(db);
  return {
    [Symbol.dispose]: () => {
      held.delete(db);
      db.close();
    },
  };
}

/** Unlike a process id, this knows of a holder that is still starting, and cannot mistake another process for it. */
export function isHeld(path: string, patienceMs = 0): boolean {
  if (!statIfThere(path)) return false;
  using lock = tryLock(path, patienceMs);
  return lock === undefined;
}
