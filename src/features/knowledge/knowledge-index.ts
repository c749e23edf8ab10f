import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { ensureState } from "../../core/project/state.ts";
import { TextIndex } from "../../core/retrieval/text-index.ts";
import { isDamage, scalar, transact } from "../../core/store/database.ts";
import { discardDatabase, isDamaged, openDatabase } from "../../core/store/open.ts";
import { Database } from "../../core/store/sqlite.ts";
import { INDEX_TABLES } from "./index-tables.ts";

interface Notes {
  /** The model that made the vectors. */
  model: string;
  /** Why none are being made. */
  text_only: { reason: string; at: number };
  indexer: { pid: number; host: string; since: number };
}

/** The database of all that derives from the corpora's files. */
export class KnowledgeIndex {
  readonly text: TextIndex;

  constructor(
    readonly db: Database,
    /** Holds the database and the locks. It can be deleted at any time. */
    readonly dir: string,
  ) {
    this.text = new TextIndex(db, () => [], INDEX_TABLES);
  }

  write<T>(work: () => T): T {
    return transact(this.db, work);
  }

  note<Name extends keyof Notes>(name: Name): Notes[Name] | undefined {
    const value = scalar<string>(this.db, "SELECT value FROM note WHERE name = ?", name);
    return value && JSON.parse(value);
  }

  setNote<Name extends keyof Notes>(name: Name, value: Notes[Name] | undefined): void {
    if (value === undefined) this.db.query("DELETE FROM note WHERE name = ?").run(name);
    else this.db.query("REPLACE INTO note VALUES (?, ?)").run(name, JSON.stringify(value));
  }

  close(): void {
    this.db.close();
  }
}

const indexDir = (project: Project): string => join(project.stateDir, "knowledge");
const INDEX = { database: { file: "knowledge/index.db", migrations: ["SELECT 1"], patienceMs: 5000 } };

function discardIndex({ project, resources }: Context): void {
  resources.release(openIndex);
  discardDatabase(join(project.stateDir, INDEX.database.file));
}

export function openIndex(project: Project): KnowledgeIndex {
  ensureState(project);
  mkdirSync(indexDir(project), { recursive: true, mode: 0o700 });
  const db = openDatabase(project, INDEX);
  try {
    // A power cut may then lose the last files read, which are read again, but cannot damage the rest.
    db.run("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000; PRAGMA secure_delete = FAST");
    db.run("PRAGMA cache_size = -8000");
    return new KnowledgeIndex(db, indexDir(project));
  } catch (error) {
    db.close();
    throw error;
  }
}

/** A damaged index is thrown away, and `work` runs again on an empty one. */
export async function withIndex<T>(context: Context, work: (index: KnowledgeIndex) => Promise<T>): Promise<T> {
  try {
    return await work(context.resources.use(openIndex));
  } catch (error) {
    // The service ends when it sees the file replaced, so its caller does this.
    if (context.surface === "service" || !(isDamage(error) || codeOf(error) === "store_too_new")) throw error;
    discardIndex(context);
    return work(context.resources.use(openIndex));
  }
}

/** Looks all through it. One that is sound keeps its vectors, which take long to make. */
export function discardIfDamaged(context: Context): boolean {
  const isSpoilt = isDamaged(context.project, INDEX) || !context.resources.use(openIndex).text.isSound();
  if (isSpoilt) discardIndex(context);
  return isSpoilt;
}

const openBlank = (project: Project): KnowledgeIndex => new KnowledgeIndex(new Database(":memory:"), indexDir(project));

/** Where there is no index yet, `work` gets an empty one in memory, and none is begun. */
export const withIndexIfAny = <T>(context: Context, work: (index: KnowledgeIndex) => Promise<T>): Promise<T> =>
  statIfThere(join(context.project.stateDir, INDEX.database.file))
    ? withIndex(context, work)
    : work(context.resources.use(openBlank));
