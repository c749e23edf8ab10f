// The way back for a store that has lost writes.
import { basename, join } from "node:path";
import { ageOf } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { backupsOf } from "../../core/store/backups/catalogue.ts";
import { hasDatabase } from "../../core/store/durable.ts";
import { lossText } from "../../core/store/losses.ts";
import { forgetMarks } from "../../core/store/write-marks.ts";
import { lossesAmong } from "./offer.ts";
import { restore } from "./restore.ts";
import { Staging } from "./staging.ts";
import { holdingOf, markStore } from "./stores.ts";

/** Returns what it did. Nothing that was written since the loss is given up without a person's word. */
export async function refill(feature: Feature, context: Context): Promise<string | undefined> {
  const [{ project }, { store }] = [context, feature];
  const [lost] = lossesAmong(project, backupsOf(project), [store]);
  if (!lost || !hasDatabase(store)) return undefined;
  const { loss, backup } = lost;
  const [what, now] = [lossText(store.database.file, loss), holdingOf(project, store)];
  const named = backup && `the backup ${basename(backup.path)}, made ${ageOf(backup.at)},`;
  const isWhole = (backup?.stores[store.name]?.writes ?? 0) >= loss.had.writes;
  const rest = isWhole ? "Nothing is missing." : "What was written between that backup and the loss is missing.";
  if (backup && (now?.count === 0 || now?.writes === loss.left)) {
    const { stores } = await restore({ backup: backup.path, only: [store.name], yes: true }, context);
    return `${what} So ${named} took its place: ${stores[0]?.holds}. ${rest}`;
  }
  if (backup && feature.takeMissing) {
    using staging = new Staging(context);
    staging.load(backup, store);
    await feature.takeMissing(staging.context, context);
  }
  markStore(project, store);
  forgetMarks(join(project.stateDir, store.database.file));
  markStore(project, store);
  if (!backup) return `${what} No backup has them, so it goes on from what it holds.`;
  return feature.takeMissing
    ? `${what} It has taken what it lacked from ${named} and kept what was written since. ${rest}`
    : `${what} It has been written to since, so it stays as it is, and ${named} is kept. To go back to that, run \`rutter restore ${basename(backup.path)} --only ${store.name} --yes\`.`;
}
