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
import { discardDatabase } from "../open.ts";
import type { Eraser } from "../phrases.ts";
import { Database } from "../sqlite.ts";
import { holdingIn } from "../tables.ts";
import { fileHolds } from "../traces.ts";
import { backupsOf, lineageOf, lockBackups, seriesDir } from "./catalogue.ts";
import { type Backup, damagedBackup, type Part, writeManifest } from "./manifest.ts";
import { ownBackupsDir, sealedFiles, UNFINISHED } from "./write.ts";

export const setAsideDir = ({ stateDir }: Project): string => join(stateDir, "damaged");

export interface Reach {
  /** The backups that held it. */
  edited: string[];
  /** The folders of damaged copies that held it. They cannot be edited, so the store's file in them is deleted. */
  deleted: string[];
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

function eraseFrom(backup: Backup, store: DatabaseStore, eraser: Eraser): boolean {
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

/** For a store that is a folder of things, each of which `isUnwanted` is given by its path in a copy. */
export function dropFromCopies(project: Project, store: DurableStore, isUnwanted: (path: string) => boolean): Reach {
  using _lock = hasState(project) ? lockBackups(project) : undefined;
  dropUnfinished(project);
  const edited = copiesOf(project, store).filter((backup) => {
    const folder = join(backup.path, store.folder ?? "");
    const names = namesIn(folder);
    const unwanted = names.filter((name) => isUnwanted(join(folder, name)));
    if (unwanted.length === 0) return false;
    const files = Object.entries(backup.stores[store.name]?.files ?? {}).filter(
      ([file]) => !unwanted.includes(basename(dirname(file))),
    );
    notePart(backup, store, { count: names.length - unwanted.length, files: Object.fromEntries(files) });
    for (const name of unwanted) rmSync(join(folder, name), { recursive: true });
    return true;
  });
  return { edited: edited.map(({ path }) => path), deleted: [] };
}

/** Copies are of any format up to the current one. `traces` tell whether a damaged one holds the text. */
export function eraseInCopies(project: Project, store: DatabaseStore, eraser: Eraser, traces: string[]): Reach {
  using _lock = hasState(project) ? lockBackups(project) : undefined;
  dropUnfinished(project);
  const { file } = store.database;
  const copies = copiesOf(project, store);
  // With those whose manifest cannot be read.
  const damaged = [setAsideDir(project), ...ownFolders(project)]
    .flatMap((folder) => namesIn(folder).map((name) => join(folder, name)))
    .filter((folder) => !copies.some(({ path }) => path === folder));
  const edited: string[] = [];
  for (const backup of copies) {
    try {
      if (eraseFrom(backup, store, eraser)) edited.push(backup.path);
    } catch (error) {
      if (!isDamage(error) && codeOf(error) !== "backup_damaged" && statIfThere(join(backup.path, file)))
        throw explain(error, backup.path);
      damaged.push(backup.path);
    }
  }
  // A text may lie across two pages.
  const halves = traces.flatMap((trace) =>
    trace.length < 16 ? trace : [trace.slice(0, trace.length / 2), trace.slice(trace.length / 2)],
  );
  const sides = ["", "-wal", "-journal"];
  const deleted = damaged.filter((folder) => sides.some((side) => fileHolds(join(folder, file + side), halves)));
  for (const folder of deleted) discardDatabase(join(folder, file), [...sides, "-shm"]);
  return { edited, deleted };
}

export interface Erased {
  /** How many held it. */
  backups: number;
  deleted: string[];
}

export const summed = (reaches: Reach[]): Erased => ({
  backups: new Set(reaches.flatMap(({ edited }) => edited)).size,
  deleted: [...new Set(reaches.flatMap(({ deleted }) => deleted))],
});

/** For a preview. */
export const damagedWarning = (project: Project): string =>
  namesIn(setAsideDir(project)).length > 0
    ? ` A damaged database in ${setAsideDir(project)} that holds it is deleted whole.`
    : "";

/** Ends the sentence that says what was erased. */
export const reachText = ({ backups, deleted }: Erased): string =>
  `${backups > 0 ? `, here and in ${counted(backups, "backup")}` : ""}.` +
  deleted.map((path) => ` The damaged copy in ${path} held it too, and is deleted.`).join("");
