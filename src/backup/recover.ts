// A damaged database is set aside whole. In its place go the rows that can still be read, and for the rest a backup's.
import { basename, join } from "node:path";
import { Failure } from "../base/failure.ts";
import { ageOf } from "../base/words.ts";
import type { Feature } from "../operation/component.ts";
import type { Context } from "../operation/context.ts";
import { backupsOf, lockBackups } from "../store/backups/catalogue.ts";
import type { Backup } from "../store/backups/manifest.ts";
import type { DatabaseStore } from "../store/durable.ts";
import { isDamaged, openDatabase } from "../store/open.ts";
import { beAlone } from "../store/presence.ts";
import { fillFrom, salvage } from "../store/salvage.ts";
import { tablesOf } from "../store/tables.ts";
import { copyAsItIs, setAside } from "./set-aside.ts";
import { Staging } from "./staging.ts";
import { countIn, countText } from "./stores.ts";

/** The newest of this clone's own that is sound. */
function fillFromBackup(context: Context, store: DatabaseStore, into: Staging, tables?: string[]): Backup | undefined {
  const own = backupsOf(context.project).filter(({ isOwn, reason }) => isOwn && reason !== "before-restore");
  for (const backup of own.filter(({ stores }) => stores[store.name]?.count)) {
    using earlier = new Staging(context);
    try {
      earlier.load(backup, store);
    } catch (error) {
      if (error instanceof Failure) continue;
      throw error;
    }
    using db = openDatabase(into.context.project, store);
    fillFrom(join(earlier.dir, store.database.file), db, tables ?? tablesOf(db));
    return backup;
  }
  return undefined;
}

/** Returns what it did, or undefined for a store that is sound. */
export function recover(feature: Feature, context: Context): string | undefined {
  const { project, resources } = context;
  const { database } = feature.store;
  const store = database && { ...feature.store, database };
  if (!store || !isDamaged(project, store)) return undefined;
  resources[Symbol.dispose]();
  using _lock = lockBackups(project);
  using _alone = beAlone(project.stateDir);
  const folder = setAside(project, store);
  using working = new Staging(context);
  using staging = new Staging(context);
  copyAsItIs(store, folder, working.dir);
  const lost = salvage(join(working.dir, database.file), join(staging.dir, database.file), store);
  const isWhole = lost?.length === 0;
  const backup = isWhole ? undefined : fillFromBackup(context, store, staging, lost);
  staging.finish(feature, isWhole ? undefined : feature.afterLoss);
  const holds = countText(countIn(staging.context.project, store) ?? 0, store);
  staging.install(isWhole ? { ...store, companions: [] } : store);
  feature.republish?.(context);
  resources[Symbol.dispose]();

  const filled = backup && `the backup ${basename(backup.path)}, made ${ageOf(backup.at)}`;
  const outcome = isWhole
    ? `Every row could still be read, so nothing was lost: ${holds}.`
    : lost
      ? `Some rows could not be read${filled ? `, and were taken from ${filled}, where it had them` : ", and there is no backup"}. It now holds ${holds}.`
      : filled
        ? `None of it could be read, so ${filled}, took its place: ${holds}. What was written since is missing.`
        : "None of it could be read, and there is no backup, so it starts empty.";
  return `${database.file} was damaged, and is kept as it was in ${folder}. ${outcome}`;
}
