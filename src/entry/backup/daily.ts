import { join } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import {
  backupsIn,
  lineageOf,
  lockBackups,
  newestFirst,
  seriesDir,
  seriesDirs,
} from "../../core/store/backups/catalogue.ts";
import { dropUnfinished } from "../../core/store/backups/erasing.ts";
import type { Backup, Part } from "../../core/store/backups/manifest.ts";
import { backupName, removeBackup, writeBackup } from "../../core/store/backups/write.ts";
import { type DurableStore, STORE_NAMES } from "../../core/store/durable.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { countIn, durableStores } from "./stores.ts";

/** A clone that has made no copy for this long is taken to be gone. */
const ABANDONED_MS = 30 * DAY_MS;

const dailiesIn = (folder: string): Backup[] =>
  newestFirst(backupsIn(folder)).filter(({ reason }) => reason === "daily");

/** Whether a later copy of a store is without something that an earlier one has. An erase takes a thing from both. */
function lacks(later: Part | undefined, earlier: Part): boolean {
  if (later?.identity !== earlier.identity || later.writes < earlier.writes || later.count < earlier.count) return true;
  return Object.keys(earlier.files).some((file) => !(file in later.files));
}

/**
 * Keeps the last copy of each of the last days that have one, and any other that has what all those after it lack. So a
 * store that has lost writes unnoticed does not have its good copies rotated away.
 */
export function outdated(dailies: Backup[], days: number): Backup[] {
  const lastOfEachDay = [...Map.groupBy(dailies, ({ at }) => new Date(at).toDateString()).values()].map(
    ([last]) => last,
  );
  const kept: Backup[] = [];
  for (const backup of dailies) {
    const hasMore = STORE_NAMES.some((name) => {
      const own = backup.stores[name];
      return own?.count && kept.every(({ stores }) => lacks(stores[name], own));
    });
    if (hasMore || lastOfEachDay.slice(0, days).includes(backup)) kept.push(backup);
  }
  return dailies.filter((backup) => !kept.includes(backup));
}

function changedAt({ stateDir }: Project, { database, folder }: DurableStore): number {
  const names = [database ? [database.file, `${database.file}-wal`] : [], folder ?? []].flat();
  return Math.max(
    0,
    ...names.map((name) => statIfThere(join(stateDir, name))).map((stats) => (stats?.size ? stats.mtimeMs : 0)),
  );
}

export async function makeDailyCopy(project: Project, days: number): Promise<void> {
  const stores = await durableStores();
  if (stores.every((store) => countIn(project, store) === 0)) return;
  using _lock = lockBackups(project);
  dropUnfinished(project);
  const lineage = lineageOf(project);
  const series = seriesDir(project, lineage);
  const [previous] = dailiesIn(series);
  // With a margin for file systems that count whole seconds.
  if (previous && stores.every((store) => changedAt(project, store) < Date.parse(previous.at) - 2000)) return;
  const made = writeBackup(project, stores, { path: join(series, backupName("daily")), reason: "daily", lineage });
  // Days on which nothing changed must not push older states out.
  if (previous && Bun.deepEquals(previous.stores, made.stores)) removeBackup(previous);
  for (const folder of seriesDirs()) {
    const dailies = dailiesIn(folder);
    const isAbandoned = Date.now() - Date.parse(dailies[0]?.at ?? "") > ABANDONED_MS;
    if (folder === series || isAbandoned)
      for (const old of outdated(dailies, isAbandoned ? 1 : days)) removeBackup(old);
  }
  if (made.damaged.length > 0) throw new Failure("store_damaged", "A store is damaged. Run `rutter doctor --fix`.");
}
