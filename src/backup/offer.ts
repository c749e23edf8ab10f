import { ageOf } from "../base/words.ts";
import type { Project } from "../project/project.ts";
import { backupsOf, type Found } from "../store/backups/catalogue.ts";
import type { DurableStore } from "../store/durable.ts";
import { contentsOf, countIn, durableStores } from "./stores.ts";

export const isRoutine = ({ reason }: Found): boolean => reason === "daily" || reason === "manual";

/** The newest backup that has what this clone has none of: another clone's, or its own from before a store was deleted. */
export function worthRestoring(project: Project, backups: Found[], stores: DurableStore[]): Found | undefined {
  const empty = backups.length > 0 ? stores.filter((store) => countIn(project, store) === 0) : [];
  return backups
    .filter(isRoutine)
    .find(({ isOwn, stores: parts }) =>
      empty.some(({ name, onlyGrows }) => parts[name]?.count && (onlyGrows || !isOwn)),
    );
}

export interface Offer {
  path: string;
  text: string;
}

export async function offerFor(project: Project): Promise<Offer | undefined> {
  const stores = await durableStores();
  const backup = worthRestoring(project, backupsOf(project), stores);
  if (!backup) return undefined;
  const whose = backup.isOwn ? "this clone" : `another clone of this repository (${backup.project})`;
  return {
    path: backup.path,
    text: `A backup of ${whose}, made ${ageOf(backup.at)}, holds ${contentsOf(backup, stores)}.`,
  };
}
