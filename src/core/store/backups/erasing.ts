// An erase reaches every copy that Rutter keeps by itself.

import { rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { codeOf } from "../../base/failure.ts";
import { namesIn, statIfThere } from "../../base/files.ts";
import { counted } from "../../base/words.ts";
import type { Project } from "../../project/project.ts";
import { hasState } from "../../project/state.ts";
import { isDamage } from "../database.ts";
import type { DatabaseStore, DurableStore } from "../durable.ts";
import { explain } from "../explain.ts";
import { Database } from "../sqlite.ts";
import { holdingIn } from "../tables.ts";
import { backupsOf, lineageOf, lockBackups, seriesDir } from "./catalogue.ts";
import { type Backup, damagedBackup, type Part, writeManifest } from "./manifest.ts";
import { ownBackupsDir, sealedFiles, UNFINISHED } from "./write.ts";

export const setAsideDir = ({ stateDir }: Project): string => join(stateDir, "damaged");

export interface CopyEraser {
  /** Whether a copy holds any of it. Copies are of any format up to the current one. */
  holds(db: Database): boolean;
  /** Called in a transaction. */
  erase(db: Database): void;
}

export interface Reach {
  /** How many backups held it. */
  backups: number;
  /** Damaged files, which cannot be edited and may hold it still. */
  unreached: string[];
}

const ownFolders = (project: Project): string[] => [ownBackupsDir(project), seriesDir(project, lineageOf(project))];

/** What a killed backup or restore has left. Call with the backups locked. */
export function dropUnfinished(project: Project): void {
  for (const folder of ownFolders(project))
    for (const name of namesIn(folder).filter((one) => one.endsWith(UNFINISHED)))
      rmSync(join(folder, name), { recursive: true, force: true });
}

/** What each readable copy of a store says, newest first. */
export function askCopies<Answer>(project: Project, store: DatabaseStore, ask: (db: Database) => Answer): Answer[] {
  return copiesOf(project, store).flatMap((backup) => {
    try {
      using db = new Database(join(backup.path, store.database.file), { readonly: true });
      return [ask(db)];
    } catch {
      return [];
    }
  });
}

const copiesOf = (project: Project, { name }: DurableStore): Backup[] =>
  backupsOf(project)
    .filter(({ stores }) => Object.keys(stores[name]?.files ?? {}).length > 0)
    .map(({ isOwn: _, ...backup }) => backup);

const notePart = (backup: Backup, { name }: DurableStore, change: Partial<Part>): void =>
  writeManifest({ ...backup, stores: { ...backup.stores, [name]: { ...backup.stores[name], ...change } } });

function eraseFrom(backup: Backup, store: DatabaseStore, eraser: CopyEraser): boolean {
  const { files = {} } = backup.stores[store.name] ?? {};
  using db = new Database(join(backup.path, store.database.file), { readwrite: true });
  db.run("PRAGMA busy_timeout = 8000; PRAGMA secure_delete = ON");
  const wasCutShort = Object.values(files).includes(null);
  if (!wasCutShort && !eraser.holds(db)) return false;
  // New digests must not vouch for a copy that was damaged already.
  if (!wasCutShort && !Bun.deepEquals(files, sealedFiles(backup.path, store)))
    throw damagedBackup(backup.path, store.database.file);
  notePart(backup, store, { files: Object.fromEntries(Object.keys(files).map((file) => [file, null])) });
  db.transaction(() => eraser.erase(db)).immediate();
  db.run("VACUUM");
  const { count } = holdingIn(db, store.database);
  db.close();
  notePart(backup, store, { count, files: sealedFiles(backup.path, store) });
  return true;
}

/** For a store that is a folder of things. */
export function dropFromCopies(project: Project, store: DurableStore, isUnwanted: (name: string) => boolean): void {
  using _lock = hasState(project) ? lockBackups(project) : undefined;
  dropUnfinished(project);
  for (const backup of copiesOf(project, store)) {
    const folder = join(backup.path, store.folder ?? "");
    const names = namesIn(folder);
    if (!names.some(isUnwanted)) continue;
    const files = Object.entries(backup.stores[store.name]?.files ?? {}).filter(
      ([file]) => !isUnwanted(basename(dirname(file))),
    );
    notePart(backup, store, {
      count: names.filter((name) => !isUnwanted(name)).length,
      files: Object.fromEntries(files),
    });
    for (const name of names.filter(isUnwanted)) rmSync(join(folder, name), { recursive: true });
  }
}

export function eraseInCopies(project: Project, store: DatabaseStore, eraser: CopyEraser): Reach {
  using _lock = hasState(project) ? lockBackups(project) : undefined;
  dropUnfinished(project);
  const { file } = store.database;
  const copies = copiesOf(project, store);
  // With those whose manifest cannot be read.
  const strays = [setAsideDir(project), ...ownFolders(project)]
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((folder) => namesIn(folder).includes(file) && !copies.some(({ path }) => path === folder));
  const reach: Reach = { backups: 0, unreached: strays };
  for (const backup of copies) {
    try {
      reach.backups += Number(eraseFrom(backup, store, eraser));
    } catch (error) {
      if (!isDamage(error) && codeOf(error) !== "backup_damaged" && statIfThere(join(backup.path, file)))
        throw explain(error, backup.path);
      reach.unreached.push(backup.path);
    }
  }
  return reach;
}

/** Ends the sentence that says what was erased. */
export const reachText = ({ backups, unreached }: Reach): string =>
  `${backups > 0 ? `, here and in ${counted(backups, "backup")}` : ""}.` +
  unreached.map((path) => ` ${path} is damaged, and may still hold it: delete that folder.`).join("");
