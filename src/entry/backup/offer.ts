// Which backup to suggest: this clone's own from before a store was lost, or another clone's for one that is new.
import { basename } from "node:path";
import { ageOf } from "../../core/base/words.ts";
import type { Project } from "../../core/project/project.ts";
import { backupsOf, type Found } from "../../core/store/backups/catalogue.ts";
import type { DurableStore } from "../../core/store/durable.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { contentsOf, countIn, countText, durableStores, holdingOf } from "./stores.ts";

/** After this, a store that was deleted is taken to be unwanted. */
const MISSED_FOR_MS = 30 * DAY_MS;

export const isRoutine = ({ reason }: Found): boolean => reason === "daily" || reason === "manual";

export const newestOwn = (backups: Found[]): Found | undefined => backups.find((one) => one.isOwn && isRoutine(one));

export interface Loss {
  store: DurableStore;
  backup: Found;
  /** What has been written to its successor. */
  now: number;
}

/** The stores that are no longer those of which this clone has a backup, though no restore replaced them. */
export function lossesAmong(project: Project, backups: Found[], stores: DurableStore[]): Loss[] {
  const own = backups.filter(({ isOwn }) => isOwn);
  return stores.flatMap((store) => {
    const { name } = store;
    const recent = own.filter(
      (one) => isRoutine(one) && one.stores[name]?.count && Date.now() - Date.parse(one.at) < MISSED_FOR_MS,
    );
    const holding = store.database && recent.length > 0 && holdingOf(project, store);
    if (!holding) return [];
    const replaced = own.flatMap(({ reason, stores }) => (reason === "before-restore" ? stores[name]?.identity : []));
    const backup = recent.find(({ stores }) => ![holding.identity, ...replaced].includes(stores[name]?.identity));
    return backup ? { store, backup, now: holding.count } : [];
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

export async function offersFor(project: Project, backups = backupsOf(project)): Promise<Offer[]> {
  const stores = await durableStores();
  const losses = lossesAmong(project, backups, stores).map(({ store, backup: { path, at, stores: parts } }) => ({
    path,
    text: `${store.database?.file} has been deleted or emptied. A backup made ${ageOf(at)} holds ${countText(parts[store.name]?.count ?? 0, store)} from it.`,
    command: `rutter restore ${basename(path)} --only ${store.name}`,
    is_free: false,
  }));
  const other = losses.length > 0 ? undefined : fromAnotherClone(project, backups, stores);
  if (!other) return losses;
  const is_free = stores.every((store) => countIn(project, store) === 0);
  return [
    {
      path: other.path,
      text: `A backup of another clone of this repository (${other.project}), made ${ageOf(other.at)}, holds ${contentsOf(other, stores)}.`,
      command: is_free ? "rutter restore" : `rutter restore ${basename(other.path)}`,
      is_free,
    },
  ];
}
