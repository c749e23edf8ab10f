// A damaged database is set aside whole. In its place go the rows that can still be read, and for the rest a backup's.

import { basename, join } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { ageOf } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { backupsOf, lockBackups } from "../../core/store/backups/catalogue.ts";
import type { Backup } from "../../core/store/backups/manifest.ts";
import { type DatabaseStore, hasDatabase } from "../../core/store/durable.ts";
import { isDamaged, openDatabase } from "../../core/store/open.ts";
import { beAlone } from "../../core/store/presence.ts";
import { fillFrom, salvage } from "../../core/store/salvage.ts";
import { tablesOf } from "../../core/store/tables.ts";
import { forgetMarks, readMark, renewIdentity, setWrites } from "../../core/store/write-marks.ts";
import { copyAsItIs, setAside } from "./set-aside.ts";
import { Staging } from "./staging.ts";
import { countIn, countText, markStore } from "./stores.ts";

/** From the first that is sound. */
function fillFromBackup(own: Backup[], store: DatabaseStore, into: Staging, tables?: string[]): Backup | undefined {
  for (const backup of own) {
    using earlier = new Staging(into.context);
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
  const { store } = feature;
  if (!hasDatabase(store) || !isDamaged(project, store)) return undefined;
  const { database } = store;
  resources[Symbol.dispose]();
  using _lock = lockBackups(project);
  using _alone = beAlone(project.stateDir);
  const folder = setAside(project, store);
  using working = new Staging(context);
  using staging = new Staging(context);
  copyAsItIs(store, folder, working.dir);
  const { lost, held, writes } =
    salvage(join(working.dir, database.file), join(staging.dir, database.file), store) ?? {};
  const isWhole = lost?.length === 0;
  const own = backupsOf(project).filter(
    (one) => one.isOwn && one.reason !== "before-restore" && one.stores[store.name]?.count,
  );
  const backup = isWhole ? undefined : fillFromBackup(own, store, staging, lost);
  {
    // A whole one goes on with its history, and is judged by its mark as before. Any other begins a new one.
    using db = openDatabase(staging.context.project, store);
    const mark = readMark(join(project.stateDir, database.file));
    const identity = isWhole && (mark ?? own[0]?.stores[store.name])?.identity;
    if (identity) db.run(`PRAGMA application_id = ${Math.trunc(identity)}`);
    else renewIdentity(db);
    setWrites(db, writes ?? mark?.writes ?? 0);
  }
  const note = isWhole ? undefined : feature.afterLoss?.(staging.context);
  staging.finish(feature);
  const count = countIn(staging.context.project, store) ?? 0;
  const holds =
    countText(count, store) + (held && held > count ? `, of the ${held.toLocaleString("en")} that it had` : "");
  if (!isWhole) forgetMarks(join(project.stateDir, database.file));
  staging.install(isWhole ? { ...store, companions: [] } : store);
  markStore(project, store);

  const filled = backup && `the backup ${basename(backup.path)}, made ${ageOf(backup.at)}`;
  const outcome = isWhole
    ? `Every row could still be read, so nothing was lost: ${holds}.`
    : lost
      ? `Some rows could not be read${filled ? `, and were taken from ${filled}, where it had them` : ", and there is no backup"}. It now holds ${holds}.`
      : filled
        ? `None of it could be read, so ${filled}, took its place: ${holds}. What was written since is missing.`
        : "None of it could be read, and there is no backup, so it starts empty.";
  return `${database.file} was damaged, and is kept as it was in ${folder}. ${outcome}${note ? ` ${note}` : ""}`;
}
