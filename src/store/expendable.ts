import type { Database } from "bun:sqlite";
import { type DatabaseOptions, discardDatabase, isDamage, openDatabase, transact } from "./database.ts";

/** A database whose loss costs little: it opens when first used, never holds up a hook, and starts afresh if damaged. */
export class ExpendableStore {
  private db: Database | undefined;
  private readonly options: DatabaseOptions;

  constructor(
    private readonly path: string,
    migrations: readonly string[],
  ) {
    this.options = { migrations, durable: false, patienceMs: 250 };
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  protected write<T>(work: (db: Database) => T): T {
    return this.use((db) => transact(db, () => work(db)));
  }

  protected use<T>(work: (db: Database) => T): T {
    const attempt = (): T => {
      this.db ??= openDatabase(this.path, this.options);
      return work(this.db);
    };
    try {
      return attempt();
    } catch (error) {
      this.close();
      if (!isDamage(error)) throw error;
      discardDatabase(this.path);
      return attempt();
    }
  }
}
