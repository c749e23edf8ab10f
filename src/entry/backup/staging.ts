// A store is made ready in a folder of its own, so that putting it in place is a rename.
import { chmodSync, copyFileSync, lstatSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sha256OfFile } from "../../core/base/digest.ts";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Feature } from "../../core/operation/component.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { type Backup, damagedBackup } from "../../core/store/backups/manifest.ts";
import { ownBackupsDir, syncToDisk, UNFINISHED } from "../../core/store/backups/write.ts";
import { type DurableStore, hasDatabase } from "../../core/store/durable.ts";
import { discardDatabase, isDamaged, openDatabase } from "../../core/store/open.ts";

export class Staging implements Disposable {
  readonly dir: string;
  /** Has the features open their stores here. */
  readonly context: Context;

  constructor(private readonly real: Context) {
    this.dir = join(ownBackupsDir(real.project), crypto.randomUUID().slice(0, 8) + UNFINISHED);
    mkdirSync(this.dir, { recursive: true, mode: 0o700 });
    const project = { ...real.project, stateDir: this.dir };
    this.context = { ...real, project, resources: new Resources(project) };
  }

  /** Checks a backup's copy of a store, and brings it to the current format. */
  load(backup: Backup, store: DurableStore): void {
    const { files = {}, format = 0 } = backup.stores[store.name] ?? {};
    const { database, companions = [] } = store;
    if (format > (database?.migrations.length ?? 0))
      throw new Failure(
        "store_too_new",
        `${backup.path} was written by a newer Rutter. Upgrade Rutter. Nothing was changed.`,
      );
    for (const [name, digest] of Object.entries(files)) {
      const path = join(backup.path, name);
      if (!lstatSync(path, { throwIfNoEntry: false })?.isFile() || (digest && digest !== sha256OfFile(path)))
        throw damagedBackup(backup.path, name);
      if (name !== database?.file && !companions.includes(name)) continue;
      // With the journal of an erase that was cut short.
      for (const file of [name, `${name}-journal`].filter((one) => statIfThere(join(backup.path, one)))) {
        copyFileSync(join(backup.path, file), join(this.dir, file));
        chmodSync(join(this.dir, file), 0o600);
      }
    }
    if (hasDatabase(store) && isDamaged(this.context.project, store))
      throw damagedBackup(backup.path, store.database.file);
  }

  /** Builds the text index here, so that the live store is not held up by that. */
  finish({ store, index }: Feature): void {
    index?.(this.context);
    this.context.resources[Symbol.dispose]();
    if (!hasDatabase(store) || !statIfThere(join(this.dir, store.database.file))) return;
    using db = openDatabase(this.context.project, store);
    db.run("PRAGMA journal_mode = WAL; PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** Call when alone with the state. What is not staged is removed. */
  install({ database, companions = [] }: DurableStore): void {
    const { stateDir } = this.real.project;
    if (!database) return;
    // The old file's log must not be played into the new one.
    discardDatabase(join(stateDir, database.file), ["-wal", "-shm"]);
    for (const name of [database.file, ...companions]) {
      if (statIfThere(join(this.dir, name))) {
        syncToDisk(join(this.dir, name));
        renameSync(join(this.dir, name), join(stateDir, name));
      } else rmSync(join(stateDir, name), { force: true });
    }
    syncToDisk(stateDir);
  }

  [Symbol.dispose](): void {
    this.context.resources[Symbol.dispose]();
    rmSync(this.dir, { recursive: true, force: true });
  }
}
