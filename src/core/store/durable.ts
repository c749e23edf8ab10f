import type { DatabaseOptions } from "./open.ts";
import type { Eraser, Phrases } from "./phrases.ts";

export const STORE_NAMES = ["memory", "knowledge", "guards", "evidence", "tasks"] as const;
export type StoreName = (typeof STORE_NAMES)[number];

/** What a feature keeps that cannot be rebuilt, and that a backup therefore holds. Paths start at the state folder. */
export interface DurableStore {
  name: StoreName;
  /** What it holds, for one and for several. */
  nouns: [string, string];
  /** Its tables whose names start with `passage` are derived. `counted` has a row for each thing that it holds. */
  database?: DatabaseOptions & { counted: string };
  /** Files that may lag behind the database but never lead it, and so are copied before it. */
  companions?: string[];
  /** Has a folder for each thing that it holds, and these never change. */
  folder?: string;
  /** Whether the thing in this folder must stay out of backups. */
  isPrivate?(path: string): boolean;
  /** The columns that may quote what a run printed. */
  quoting?: string[];
  /** For a database where replacing a phrase in each row would not do. It may be a copy, in any earlier format. */
  eraserOf?(phrases: Phrases, actor: string): Eraser;
}

export type DatabaseStore = DurableStore & Required<Pick<DurableStore, "database">>;

export const hasDatabase = (store: DurableStore): store is DatabaseStore => store.database !== undefined;
