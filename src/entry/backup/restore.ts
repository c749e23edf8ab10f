import { rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere, writeAtomically } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { personalProject } from "../../core/project/personal.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import { commandLine } from "../../core/shell/quoting.ts";
import { backupsOf, type Found, lockBackups } from "../../core/store/backups/catalogue.ts";
import { dropUnfinished } from "../../core/store/backups/erasing.ts";
import { type Backup, readBackup } from "../../core/store/backups/manifest.ts";
import { backupName, copyFolder, ownBackupsDir, writeBackup } from "../../core/store/backups/write.ts";
import type { DurableStore, StoreName } from "../../core/store/durable.ts";
import { beAlone } from "../../core/store/presence.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { forgetMarks } from "../../core/store/write-marks.ts";
import { fromAnotherClone, isRoutine, lossesAmong, newestOwn } from "./offer.ts";
import { setAside } from "./set-aside.ts";
import { Staging } from "./staging.ts";
import { countIn, countText, durableStores, featuresHolding, markStore } from "./stores.ts";

export interface Restored {
  restored: boolean;
  backup: Pick<Backup, "path" | "at" | "project">;
  /** `now` is null for a store that cannot be read. */
  stores: { name: StoreName; now: number | null; in_backup: number; holds: string }[];
  /** The backup of what was replaced. */
  previous?: string;
  set_aside: string[];
  personal?: true;
}

/** While the stores are replaced one by one, it holds the command that would finish that. */
export const unfinishedRestorePath = ({ stateDir }: Project): string => join(stateDir, "restoring");

function likeliest(project: Project, all: Found[], stores: DurableStore[]): Found | undefined {
  const routine = all.filter((one) => isRoutine(one) && stores.some(({ name }) => one.stores[name]));
  const newest = newestOwn(routine);
  // A daily copy may have followed it within seconds, and hold the very changes that are to be undone.
  const byHand = routine.find(
    ({ isOwn, reason, at }) => isOwn && reason === "manual" && Date.parse(newest?.at ?? at) - Date.parse(at) < DAY_MS,
  );
  return (
    lossesAmong(project, all, stores).find(({ backup }) => backup)?.backup ??
    byHand ??
    fromAnotherClone(project, all, stores) ??
    newest ??
    routine[0]
  );
}

function choose(project: Project, named: string | undefined, stores: DurableStore[]): Backup {
  if (named && statIfThere(named)) return readBackup(resolve(named));
  const all = backupsOf(project);
  const found = named ? all.filter(({ path }) => basename(path).startsWith(named)) : [likeliest(project, all, stores)];
  if (found[0] && found.length === 1) return found[0];
  const problem = !named
    ? "This repository has no backup. Name the folder of one."
    : `${found.length > 1 ? "Several backups are" : "No backup is"} named ${named}. \`rutter backup list\` gives their names.`;
  throw new Failure("no_backup", problem);
}

export async function restore(
  { backup: named, only, yes }: { backup?: string; only?: StoreName[]; yes: boolean },
  context: Context,
): Promise<Restored> {
  const { project, resources } = context;
  const wanted = (await durableStores()).filter(({ name }) => !only || only.includes(name));
  const backup = choose(project, named, wanted);
  if (!project.isPersonal && backup.project === personalProject()?.root)
    throw new Failure("personal", `${backup.path} holds your personal memories. Pass --personal to restore those.`);
  const stores = wanted.filter(({ name }) => backup.stores[name]);
  const lacking = only?.find((name) => !backup.stores[name]);
  if (lacking)
    throw new Failure(
      "no_backup",
      `${backup.path} has no copy of ${lacking}. Choose another from \`rutter backup list\`.`,
    );
  const result: Restored = {
    restored: false,
    backup: { path: backup.path, at: backup.at, project: backup.project },
    stores: stores.map((store) => {
      const count = backup.stores[store.name]?.count ?? 0;
      return { name: store.name, now: countIn(project, store), in_backup: count, holds: countText(count, store) };
    }),
    set_aside: [],
    personal: project.isPersonal,
  };
  if (!yes && result.stores.some(({ now }) => now !== 0)) return result;

  ensureState(project);
  using _lock = lockBackups(project);
  dropUnfinished(project);
  const features = await featuresHolding(stores.map(({ name }) => name));
  using staging = new Staging(context);
  for (const feature of features) {
    // Read again: an erase may have rewritten it before the lock was had.
    staging.load(readBackup(backup.path), feature.store);
    staging.finish(feature);
  }

  resources[Symbol.dispose]();
  {
    using _alone = beAlone(project.stateDir);
    if (stores.some((store) => countIn(project, store) !== 0)) {
      const reason = "before-restore";
      const previous = writeBackup(project, stores, { path: join(ownBackupsDir(project), backupName(reason)), reason });
      result.previous = previous.path;
      result.set_aside = stores
        .filter(({ name }) => previous.damaged.includes(name))
        .map((store) => setAside(project, store));
    }
    writeAtomically(
      unfinishedRestorePath(project),
      commandLine([
        "rutter",
        "restore",
        backup.path,
        ...(only?.map((name) => `--only=${name}`) ?? []),
        ...(project.isPersonal ? ["--personal"] : []),
        "--yes",
      ]),
      0o600,
    );
    for (const store of stores) {
      if (store.database) forgetMarks(join(project.stateDir, store.database.file));
      staging.install(store);
      markStore(project, store);
      if (store.folder) copyFolder(store.folder, backup.path, project.stateDir);
    }
  }
  for (const feature of features) feature.afterRestore?.(context);
  rmSync(unfinishedRestorePath(project));
  return { ...result, restored: true };
}
