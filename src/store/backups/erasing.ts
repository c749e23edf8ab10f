// An erase reaches every copy that Rutter keeps by itself.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../base/files.ts";
import { counted } from "../../base/words.ts";
import type { Project } from "../../project/project.ts";
import { hasState } from "../../project/state.ts";
import { scalar } from "../database.ts";
import type { DatabaseStore } from "../durable.ts";
import { Database } from "../sqlite.ts";
import { backupsOf, lineageOf, lockBackups, seriesDir } from "./catalogue.ts";
import { type Backup, writeManifest } from "./manifest.ts";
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

/** What a killed backup or restore has left. Call with the backups locked. */
export function dropUnfinished(project: Project): void {
  for (const folder of [ownBackupsDir(project), seriesDir(project, lineageOf(project))])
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

const copiesOf = (project: Project, { name }: DatabaseStore): Backup[] =>
  backupsOf(project)
    .filter(({ stores }) => stores[name]?.format)
    .map(({ isOwn: _, ...backup }) => backup);

function eraseFrom(backup: Backup, store: DatabaseStore, eraser: CopyEraser): boolean {
  const { name, database } = store;
  const { format = 0, count = 0, files = {} } = backup.stores[name] ?? {};
  using db = new Database(join(backup.path, database.file), { readwrite: true });
  db.run("PRAGMA busy_timeout = 8000; PRAGMA secure_delete = ON");
  const wasCutShort = Object.values(files).includes(null);
  if (!wasCutShort && !eraser.holds(db)) return false;
  const note = (count: number, files: Record<string, string | null>): void =>
    writeManifest({ ...backup, stores: { ...backup.stores, [name]: { format, count, files } } });
  note(count, Object.fromEntries(Object.keys(files).map((file) => [file, null])));
  db.transaction(() => eraser.erase(db)).immediate();
  db.run("VACUUM");
  const left = scalar<number>(db, `SELECT count(*) FROM ${database.counted}`) ?? 0;
  db.close();
  note(left, sealedFiles(backup.path, store));
  return true;
}

export function eraseInCopies(project: Project, store: DatabaseStore, eraser: CopyEraser): Reach {
  using _lock = hasState(project) ? lockBackups(project) : undefined;
  dropUnfinished(project);
  const { file } = store.database;
  const setAside = namesIn(setAsideDir(project)).map((name) => join(setAsideDir(project), name));
  const reach: Reach = { backups: 0, unreached: setAside.filter((folder) => namesIn(folder).includes(file)) };
  for (const backup of copiesOf(project, store)) {
    try {
      reach.backups += Number(eraseFrom(backup, store, eraser));
    } catch {
      reach.unreached.push(backup.path);
    }
  }
  return reach;
}

/** Ends the sentence that says what was erased. */
export const reachText = ({ backups, unreached }: Reach): string =>
  `${backups > 0 ? `, here and in ${counted(backups, "backup")}` : ""}.` +
  unreached.map((path) => ` ${path} cannot be edited and may still hold it: delete that folder.`).join("");
