import { join } from "node:path";
import { codeOf } from "../base/failure.ts";
import { namesIn, statIfThere } from "../base/files.ts";
import { counted } from "../base/words.ts";
import type { Feature } from "../operation/component.ts";
import type { Project } from "../project/project.ts";
import { loadFeatures } from "../registry/components.ts";
import type { Manifest } from "../store/backups/manifest.ts";
import { isDamage, scalar } from "../store/database.ts";
import type { DurableStore, StoreName } from "../store/durable.ts";
import { openDatabase } from "../store/open.ts";

export const durableStores = async (): Promise<DurableStore[]> => (await loadFeatures()).map(({ store }) => store);

export const featuresHolding = async (names: StoreName[]): Promise<Feature[]> =>
  (await loadFeatures()).filter(({ store }) => names.includes(store.name));

/** How many things it holds now, or null when it is damaged or of a later format. */
export function countIn(project: Project, store: DurableStore): number | null {
  const { database, folder = "" } = store;
  if (!database) return namesIn(join(project.stateDir, folder)).length;
  if (!statIfThere(join(project.stateDir, database.file))) return 0;
  try {
    using db = openDatabase(project, { ...store, database });
    return scalar<number>(db, `SELECT count(*) FROM ${database.counted}`) ?? 0;
  } catch (error) {
    if (isDamage(error) || codeOf(error) === "store_too_new") return null;
    throw error;
  }
}

export const countText = (count: number, { nouns }: DurableStore): string => counted(count, ...nouns);

/** Such as "12 memories, 3 tasks". */
export const contentsOf = (backup: Pick<Manifest, "stores">, stores: DurableStore[]): string =>
  stores
    .flatMap((store) => {
      const count = backup.stores[store.name]?.count;
      return count ? countText(count, store) : [];
    })
    .join(", ") || "nothing";
