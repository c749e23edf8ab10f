import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import { codeOf } from "../../core/base/failure.ts";
import { readOwn } from "../../core/base/files.ts";
import { ageOf } from "../../core/base/words.ts";
import { Config } from "../../core/project/config.ts";
import type { Project } from "../../core/project/project.ts";
import { backupsOf, userBackupsDir } from "../../core/store/backups/catalogue.ts";
import { lossText } from "../../core/store/losses.ts";
import { lossesAmong, newestOwn, offerFor } from "../backup/offer.ts";
import { unfinishedRestorePath } from "../backup/restore.ts";
import { countText, durableStores } from "../backup/stores.ts";
import { BACKUP_SECTION } from "../registry/settings.ts";
import { failed, passed, type Result, warned } from "./check.ts";

function unwritable(folder: string): Result[] {
  try {
    let nearest = folder;
    while (!existsSync(nearest)) nearest = dirname(nearest);
    accessSync(`${nearest}/.`, constants.W_OK);
    return [];
  } catch (error) {
    return [
      failed(
        `No daily copy can be written to ${folder} (${codeOf(error)}).`,
        "Set XDG_STATE_HOME to a folder that you can write to.",
      ),
    ];
  }
}

export async function checkBackups(project: Project): Promise<Result[]> {
  const isDaily = new Config(project).read(BACKUP_SECTION).keep_days > 0;
  const backups = backupsOf(project);
  const offer = await offerFor(project, backups);
  const finishing = readOwn(unfinishedRestorePath(project));
  const problems = [
    ...(finishing
      ? [failed("A restore was cut short, so some stores may not have been replaced.", `Run \`${finishing}\`.`)]
      : []),
    ...(isDaily ? unwritable(userBackupsDir()) : []),
    ...lossesAmong(project, backups, await durableStores()).map(({ store, loss, backup }) =>
      failed(
        `${lossText(store.database.file, loss)} ${backup ? `A backup made ${ageOf(backup.at)} holds ${countText(backup.stores[store.name]?.count ?? 0, store)}.` : "No backup has them."}`,
        "Run `rutter doctor --fix`.",
      ),
    ),
    ...(offer ? [warned(offer.text, `If you want it, run \`${offer.command}\`.`)] : []),
  ];
  const newest = newestOwn(backups);
  const standing = newest
    ? `the newest was made ${ageOf(newest.at)}`
    : isDaily
      ? "none yet"
      : "daily copies are switched off";
  return problems.length > 0 ? problems : [passed(standing)];
}
