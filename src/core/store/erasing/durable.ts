// Takes phrases out of the stores that cannot be rebuilt, and out of their copies.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../../base/failure.ts";
import { namesIn } from "../../base/files.ts";
import { sizeOf } from "../../base/stat.ts";
import type { Context } from "../../operation/context.ts";
import type { Project } from "../../project/project.ts";
import { dropFromCopies, eraseInCopies, type Reach } from "../backups/erasing.ts";
import { transact } from "../database.ts";
import { type DatabaseStore, type DurableStore, hasDatabase } from "../durable.ts";
import { openDatabase } from "../open.ts";
import { type Eraser, type Phrases, replacing } from "./phrases.ts";
import { fileHolds, scrub } from "./traces.ts";

const eraserFor = (store: DurableStore, phrases: Phrases, actor: string): Eraser =>
  store.eraserOf?.(phrases, actor) ?? replacing(phrases);

const exists = ({ stateDir }: Project, { database }: DatabaseStore): boolean =>
  sizeOf(join(stateDir, database.file)) > 0;

const folderHolds = (folder: string, { spellings }: Phrases): boolean =>
  namesIn(folder).some((name) => fileHolds(join(folder, name), spellings));

/** Of a store that is a folder of things. */
function thingsHolding({ stateDir }: Project, { folder = "" }: DurableStore, phrases: Phrases): string[] {
  const paths = namesIn(join(stateDir, folder)).map((name) => join(stateDir, folder, name));
  return paths.filter((path) => folderHolds(path, phrases));
}

export function storeHolds({ project, actor }: Context, store: DurableStore, phrases: Phrases): boolean {
  if (!hasDatabase(store)) return thingsHolding(project, store, phrases).length > 0;
  if (!exists(project, store)) return false;
  using db = openDatabase(project, store);
  return eraserFor(store, phrases, actor).holds(db);
}

export function eraseRows(project: Project, store: DatabaseStore, eraser: Eraser, traces: string[]): Reach {
  using db = exists(project, store) ? openDatabase(project, store) : undefined;
  if (db && eraser.holds(db)) transact(db, () => eraser.erase(db));
  const reach = eraseInCopies(project, store, eraser, traces);
  if (!db || scrub(db, traces)) return reach;
  throw new Failure(
    "erase_unfinished",
    `The text is deleted, but another process is reading ${store.database.file}, so its bytes may still be on disk. Repeat this erase to finish.`,
  );
}

/** A copy of a person's file is dropped whole, never edited. */
export function erasePhrases({ project, actor }: Context, store: DurableStore, phrases: Phrases): Reach {
  if (hasDatabase(store)) return eraseRows(project, store, eraserFor(store, phrases, actor), phrases.spellings);
  for (const path of thingsHolding(project, store, phrases)) rmSync(path, { recursive: true, force: true });
  return dropFromCopies(project, store, (path) => folderHolds(path, phrases));
}
