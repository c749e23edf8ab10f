import { mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { namesIn, statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { lineageOf, lockBackups, seriesDir } from "../../core/store/backups/catalogue.ts";
import { dropUnfinished } from "../../core/store/backups/erasing.ts";
import { backupName, type Written, writeBackup } from "../../core/store/backups/write.ts";
import { explain } from "../../core/store/explain.ts";
import { loadFeatures } from "../registry/components.ts";
import { durableStores, markStore } from "./stores.ts";

/** Has each feature take in what waits outside its store, and drop what has run out. It comes before each backup. */
export async function tidy(context: Context): Promise<void> {
  const { project } = context;
  for (const feature of await loadFeatures()) {
    if (feature.hasState?.(project)) bestEffort(project, "tidying", () => feature.tidy?.(context));
    bestEffort(project, "write marks", () => markStore(project, feature.store));
  }
}

/** Into the user's folder of backups, or into a new folder that they name. */
export async function backUp(context: Context, named?: string): Promise<Written> {
  const { project } = context;
  if (!hasState(project) && project.isPersonal)
    throw new Failure("no_store", "You have no personal memories, so there is nothing to back up.");
  if (!hasState(project))
    throw new Failure("no_store", `${project.root} has no store, so there is nothing to back up. Run \`rutter init\`.`);
  if (named && statIfThere(named) && (!statIfThere(named)?.isDirectory() || namesIn(named).length > 0))
    throw new Failure("exists", `${resolve(named)} exists already. A backup is a folder: name a new or an empty one.`);
  await tidy(context);
  const lineage = lineageOf(project);
  const path = named ? resolve(named) : join(seriesDir(project, lineage), backupName("manual"));
  // Nobody can erase through a read-only state either.
  using lock = named ? undefined : bestEffort(project, "backup lock", () => lockBackups(project));
  try {
    if (lock) dropUnfinished(project);
    mkdirSync(join(path, ".."), { recursive: true, mode: named ? 0o777 : 0o700 });
    return writeBackup(project, await durableStores(), { path, reason: "manual", lineage });
  } catch (error) {
    throw explain(error, path);
  }
}
