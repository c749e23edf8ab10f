import type { Database } from "bun:sqlite";
import { join } from "node:path";
import type { Project } from "../project/project.ts";
import { isBusy, isDamage, transact } from "./database.ts";
import { type DatabaseOptions, discardDatabase, isDamaged, openDatabase } from "./open.ts";

/** A database whose loss costs little: it opens when first used, never holds up a hook, and starts afresh if damaged. */
export class ExpendableStore {
  private db: Database | undefined;
  private readonly database: DatabaseOptions;
  /** By table, where it keeps copies of other texts. An erase drops such a row whole. */
  readonly textColumns: [string, string][] = [];

  constructor(
    private readonly project: Project,
    file: string,
    migrations: readonly string[],
  ) {
    this.database = { file, migrations, patienceMs: 250 };
  }

  /** Gives its file's name if that was damaged, and is now gone. */
  mend(): string | undefined {
    this.close();
    return isDamaged(this.project, { database: this.database }) ? this.discard() : undefined;
  }

  close(): void {
    this.db?.close();
    this.db = undefined;
  }

  write<T>(work: (db: Database) => T): T {
    return this.use((db) => transact(db, () => work(db)));
  }

  use<T>(work: (db: Database) => T): T {
    const attempt = (): T => {
      this.db ??= openDatabase(this.project, { database: this.database });
      return work(this.db);
    };
    try {
      return attempt();
    } catch (error) {
      if (isBusy(error)) throw error;
      this.close();
      if (!isDamage(error)) throw error;
      this.discard();
      return attempt();
    }
  }

  private discard(): string {
    discardDatabase(join(this.project.stateDir, this.database.file));
    return this.database.file;
  }
}
