import {
  chmodSync,
  closeSync,
  cpSync,
  fsyncSync,
  lstatSync,
  mkdirSync,
  openSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { sha256OfFile } from "../../base/digest.ts";
import { namesIn, statIfThere } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import { isDamage } from "../database.ts";
import type { DurableStore, StoreName } from "../durable.ts";
import { bePresent } from "../presence.ts";
import { copyTables, holdingIn, NOTHING, openDraft } from "../tables.ts";
import { BACKUP_FORMAT, type Backup, type Part, writeManifest } from "./manifest.ts";

export const UNFINISHED = ".unfinished";

/** For the copies that are made before a restore or a migration, which must not depend on a writable home. */
export const ownBackupsDir = ({ stateDir }: Project): string => join(stateDir, "backups");

export const backupName = (ending: string): string =>
  `${new Date().toISOString().replace(/[:.Z]/g, "").replace("T", "-")}-${ending}`;

export function syncToDisk(path: string): void {
  const file = openSync(path, "r");
  try {
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

/** Syncs the store's files in a backup, and gives their digests. */
export function sealedFiles(folder: string, store: DurableStore): Part["files"] {
  const kept = store.folder ? new Bun.Glob(`${store.folder}/*/*`).scanSync({ cwd: folder, dot: true }) : [];
  const names = [store.database?.file ?? [], ...(store.companions ?? []), ...kept].flat();
  return Object.fromEntries(
    names
      .filter((name) => lstatSync(join(folder, name), { throwIfNoEntry: false })?.isFile())
      .map((name) => {
        syncToDisk(join(folder, name));
        return [name, sha256OfFile(join(folder, name))];
      }),
  );
}

/** The things in a store's folder that `to` lacks. Each arrives whole or not at all. */
export function copyFolder(folder: string, from: string, to: string, isPrivate?: DurableStore["isPrivate"]): void {
  for (const name of namesIn(join(from, folder)).filter((one) => !one.endsWith(UNFINISHED))) {
    const [source, target] = [join(from, folder, name), join(to, folder, name)];
    if (statIfThere(target) || isPrivate?.(source)) continue;
    try {
      cpSync(source, target + UNFINISHED, { recursive: true, verbatimSymlinks: true });
      renameSync(target + UNFINISHED, target);
    } catch (error) {
      rmSync(target + UNFINISHED, { recursive: true, force: true });
      // Unless it was dropped meanwhile.
      if (statIfThere(source)) throw error;
    }
  }
}

function copyStore({ stateDir }: Project, store: DurableStore, target: string): Part {
  const { database, companions = [], folder } = store;
  let holding = NOTHING;
  for (const name of companions)
    if (statIfThere(join(stateDir, name))) cpSync(join(stateDir, name), join(target, name));
  if (database && statIfThere(join(stateDir, database.file))?.size) {
    using _presence = bePresent(stateDir, database.patienceMs);
    using copy = openDraft(join(target, database.file));
    chmodSync(copy.filename, 0o600);
    copyTables(join(stateDir, database.file), copy);
    holding = holdingIn(copy, database);
  }
  if (folder) {
    copyFolder(folder, stateDir, target, store.isPrivate);
    holding = { ...NOTHING, count: namesIn(join(target, folder)).length };
  }
  return { ...holding, files: sealedFiles(target, store) };
}

export type Written = Backup & { damaged: StoreName[] };

/** The folder appears only once it is whole and on disk. A damaged store is left out, so that it does not cost the others their copy. */
export function writeBackup(
  project: Project,
  stores: DurableStore[],
  { path, reason, lineage }: Pick<Backup, "path" | "reason" | "lineage">,
): Written {
  const draft = join(dirname(path), `.${basename(path)}${UNFINISHED}`);
  const at = new Date().toISOString();
  const backup: Backup = { format: BACKUP_FORMAT, at, reason, project: project.mainRoot, lineage, stores: {}, path };
  const damaged: StoreName[] = [];
  rmSync(draft, { recursive: true, force: true });
  mkdirSync(draft, { recursive: true, mode: 0o700 });
  try {
    // Last to first, so that the ledger has every entry that the tasks refer to.
    for (const store of stores.toReversed()) {
      try {
        backup.stores = { [store.name]: copyStore(project, store, draft), ...backup.stores };
      } catch (error) {
        if (!isDamage(error)) throw error;
        damaged.push(store.name);
        for (const name of [store.database?.file ?? [], store.companions ?? []].flat())
          rmSync(join(draft, name), { force: true });
      }
    }
    writeManifest({ ...backup, path: draft });
    // It may be asked for inside a worktree.
    writeFileSync(join(draft, ".gitignore"), "*\n");
    syncToDisk(draft);
    renameSync(draft, path);
    syncToDisk(dirname(path));
    return { ...backup, damaged };
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}

/** Call with the store's write lock held. */
export function backUpBeforeMigrating(project: Project, store: DurableStore): void {
  const reason = "before-migration";
  const path = join(ownBackupsDir(project), backupName(`${reason}-${store.name}`));
  if (writeBackup(project, [store], { path, reason }).damaged.length > 0)
    throw Object.assign(new Error("The store cannot be copied."), { code: "SQLITE_CORRUPT" });
}

/** Renamed first, so that half of one is never taken for a backup. */
export function removeBackup({ path }: Backup): void {
  renameSync(path, path + UNFINISHED);
  rmSync(path + UNFINISHED, { recursive: true, force: true });
}
