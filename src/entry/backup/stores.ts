import { join } from "node:path";
import { codeOf } from "../../core/base/failure.ts";
import { namesIn, statIfThere } from "../../core/base/files.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Project } from "../../core/project/project.ts";
import type { Manifest } from "../../core/store/backups/manifest.ts";
import { isDamage, transact } from "../../core/store/database.ts";
import { type DurableStore, hasDatabase, type StoreName } from "../../core/store/durable.ts";
import { openDatabase } from "../../core/store/open.ts";
import { type Holding, holdingIn, NOTHING } from "../../core/store/tables.ts";
import { progressOf, writeMark } from "../../core/store/write-marks.ts";
import { inventory, loadFeatures } from "../registry/components.ts";

export const durableStores = async (): Promise<DurableStore[]> => (await inventory()).durable;

export const featuresHolding = async (names: StoreName[]): Promise<Feature[]> =>
  (await loadFeatures()).filter(({ store }) => names.includes(store.name));

/** Undefined when it is damaged, or of a later format. */
export function holdingOf(project: Project, store: DurableStore): Holding | undefined {
  if (!hasDatabase(store)) return { ...NOTHING, count: namesIn(join(project.stateDir, store.folder ?? "")).length };
  const { database } = store;
  if (!statIfThere(join(project.stateDir, database.file))) return NOTHING;
  try {
    using db = openDatabase(project, store);
    return holdingIn(db, database);
  } catch (error) {
    if (isDamage(error) || codeOf(error) === "store_too_new") return undefined;
    throw error;
  }
}

/** Notes any loss before a copy is made, and gives a mark to a store that has none yet. */
export function markStore(project: Project, store: DurableStore): void {
  if (!hasDatabase(store) || sizeOf(join(project.stateDir, store.database.file)) === 0) return;
  using db = openDatabase(project, store);
  transact(db, () => {});
  if (holdingIn(db, store.database).count > 0) writeMark(db.filename, progressOf(db));
}

export const countIn = (project: Project, store: DurableStore): number | null =>
  holdingOf(project, store)?.count ?? null;

export const countText = (count: number, { nouns }: DurableStore): string => counted(count, ...nouns);

/** Such as "12 memories, 3 tasks". */
export const contentsOf = (backup: Pick<Manifest, "stores">, stores: DurableStore[]): string =>
  stores
    .flatMap((store) => {
      const count = backup.stores[store.name]?.count;
      return count ? countText(count, store) : [];
    })
    .join(", ") || "nothing";
