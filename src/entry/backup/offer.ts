// Which backup to suggest: this clone's own from before a store was lost, or another clone's for one that is new.

import { basename } from "node:path";
import { ageOf } from "../../core/base/words.ts";
import type { Project } from "../../core/project/project.ts";
import { backupsOf, type Found } from "../../core/store/backups/catalogue.ts";
import type { DatabaseStore, DurableStore } from "../../core/store/durable.ts";
import { hasDatabase } from "../../core/store/durable.ts";
import { lossOf } from "../../core/store/losses.ts";
import type { Loss } from "../../core/store/write-marks.ts";
import { contentsOf, countIn, durableStores } from "./stores.ts";

export const isRoutine = ({ reason }: Found): boolean => reason === "daily" || reason === "manual";

export const newestOwn = (backups: Found[]): Found | undefined => backups.find((one) => one.isOwn && isRoutine(one));

export interface Lost {
  store: DatabaseStore;
  loss: Loss;
  /** The newest that has any of what was lost. */
  backup: Found | undefined;
}

export function lossesAmong(project: Project, backups: Found[], stores: DurableStore[]): Lost[] {
  return stores.filter(hasDatabase).flatMap((store) => {
    const loss = lossOf(project, store.database.file);
    if (!loss) return [];
    const backup = backups.find(({ isOwn, stores: { [store.name]: part } }) => {
      return isOwn && part?.count && part.identity === loss.had.identity && part.writes > (loss.left ?? -1);
    });
    return { store, loss, backup };
  });
}

/** For a clone with no memories: of each other clone's newest, the one with the most, if it has anything that this one lacks. */
export function fromAnotherClone(project: Project, backups: Found[], stores: DurableStore[]): Found | undefined {
  const others = backups.filter((backup) => !backup.isOwn && isRoutine(backup));
  const empty = others.length > 0 ? stores.filter((store) => countIn(project, store) === 0) : [];
  if (stores.some((store) => store.name === "memory" && !empty.includes(store))) return undefined;
  return [...Map.groupBy(others, ({ lineage, project: path }) => `${lineage?.clone} ${path}`).values()]
    .flatMap((own) => own.slice(0, 1))
    .filter(({ stores: parts }) => empty.some(({ name }) => parts[name]?.count))
    .sort((a, b) => (b.stores.memory?.count ?? 0) - (a.stores.memory?.count ?? 0))[0];
}

export interface Offer {
  path: string;
  text: string;
  command: string;
  /** Whether it would replace nothing. */
  is_free: boolean;
}

/** Another clone's backup, unless this one has lost writes, for which the doctor has the way back. */
export async function offerFor(project: Project, backups = backupsOf(project)): Promise<Offer | undefined> {
  const stores = await durableStores();
  const other =
    lossesAmong(project, backups, stores).length > 0 ? undefined : fromAnotherClone(project, backups, stores);
  if (!other) return undefined;
  const is_free = stores.every((store) => countIn(project, store) === 0);
  return {
    path: other.path,
    text: `A backup of another clone of this repository (${other.project}), made ${ageOf(other.at)}, holds ${contentsOf(other, stores)}.`,
    command: is_free ? "rutter restore" : `rutter restore ${basename(other.path)}`,
    is_free,
  };
}
