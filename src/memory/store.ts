import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { codeOf, Failure } from "../base/failure.ts";
import type { Project } from "../project/project.ts";
import { type IndexedDocument, TextIndex } from "../retrieval/text-index.ts";
import { type DatabaseOptions, openDatabase, scalar, snapshot, transact } from "../store/database.ts";
import type { Memory, Summary, Version } from "./record.ts";

const OPTIONS: DatabaseOptions = {
  migrations: [
    `CREATE TABLE memory (
       seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, key TEXT, created_at TEXT NOT NULL,
       version INTEGER NOT NULL, tier TEXT NOT NULL, state TEXT NOT NULL, superseded_by TEXT, reason TEXT,
       author TEXT NOT NULL, updated_at TEXT NOT NULL, gist TEXT NOT NULL, content TEXT NOT NULL
     ) STRICT;
     CREATE INDEX memory_by_time ON memory (updated_at, seq, state, tier);
     CREATE INDEX memory_by_replacement ON memory (superseded_by) WHERE superseded_by IS NOT NULL;
     CREATE TABLE memory_history (
       id TEXT NOT NULL,
       version INTEGER NOT NULL, tier TEXT NOT NULL, state TEXT NOT NULL, superseded_by TEXT, reason TEXT,
       author TEXT NOT NULL, updated_at TEXT NOT NULL, gist TEXT NOT NULL, content TEXT NOT NULL,
       PRIMARY KEY (id, version)
     ) STRICT;
     CREATE TABLE unfinished_erasure (id TEXT NOT NULL) STRICT`,
  ],
  durable: true,
  patienceMs: 5000,
};

const VERSION_FIELDS = [
  "version",
  "tier",
  "state",
  "gist",
  "content",
  "superseded_by",
  "reason",
  "author",
  "updated_at",
] as const satisfies (keyof Version)[];
const VERSION_COLUMNS = VERSION_FIELDS.join(", ");
const COLUMNS = `id, key, ${VERSION_COLUMNS}, created_at`;
const VERSION_PARAMETERS = VERSION_FIELDS.map(() => "?").join(", ");

const SHORTEST_ID_PREFIX = 4;

export interface Filter {
  states: readonly string[];
  tiers: readonly string[];
}

const FILTERED =
  "FROM memory WHERE state IN (SELECT value FROM json_each(?1)) AND tier IN (SELECT value FROM json_each(?2))";

function documentOf(seq: number, { gist, content, state }: Version): IndexedDocument {
  return { owner: seq, title: gist, body: content, archived: state === "retired" };
}

/** The tables, and nothing of the rules about who may change what. */
export class MemoryStore {
  readonly index: TextIndex;

  constructor(readonly db: Database) {
    this.index = new TextIndex(db, () =>
      db
        .query<Version & { seq: number }, []>("SELECT * FROM memory")
        .all()
        .map((row) => documentOf(row.seq, row)),
    );
  }

  /** Runs `work` as one durable transaction. */
  write<T>(work: () => T): T {
    return this.repairing(() => transact(this.db, work));
  }

  /** Runs `work` on one state of the store, whatever others write meanwhile. */
  read<T>(work: () => T): T {
    return this.repairing(() => snapshot(this.db, work));
  }

  get(id: string): Memory | undefined {
    return this.db.query<Memory, [string]>(`SELECT ${COLUMNS} FROM memory WHERE id = ?`).get(id) ?? undefined;
  }

  /** By its id, or by the start of one. */
  find(id: string): Memory | undefined {
    if (id.length < SHORTEST_ID_PREFIX) return undefined;
    const sql = `SELECT ${COLUMNS} FROM memory WHERE id BETWEEN ?1 AND ?1 || '~' LIMIT 5`;
    const found = this.db.query<Memory, [string]>(sql).all(id);
    if (found.length < 2) return found[0];
    throw new Failure("ambiguous_id", `${id} starts several ids (${found.map((one) => one.id).join(", ")}). Give one.`);
  }

  /** By their owner numbers in the index. */
  summaries(owners: number[]): Map<number, Summary> {
    const sql = `SELECT seq, id, key, version, tier, state, gist, superseded_by, updated_at, created_at
      FROM memory WHERE seq IN (SELECT value FROM json_each(?))`;
    const rows = this.db.query<Summary & { seq: number }, [string]>(sql).all(JSON.stringify(owners));
    return new Map(rows.map(({ seq, ...summary }) => [seq, summary]));
  }

  /** Oldest first. */
  all(): Memory[] {
    return this.db.query<Memory, []>(`SELECT ${COLUMNS} FROM memory ORDER BY seq`).all();
  }

  /** Last changed first. */
  page({ states, tiers }: Filter, limit: number, offset: number): Memory[] {
    const sql = `SELECT ${COLUMNS} ${FILTERED} ORDER BY updated_at DESC, seq DESC LIMIT ?3 OFFSET ?4`;
    return this.db.query(sql).all(JSON.stringify(states), JSON.stringify(tiers), limit, offset) as Memory[];
  }

  count({ states, tiers }: Filter): number {
    return scalar<number>(this.db, `SELECT count(*) ${FILTERED}`, JSON.stringify(states), JSON.stringify(tiers)) ?? 0;
  }

  /** The memories that this one directly replaced. */
  replacedBy(id: string): Memory[] {
    return this.db.query<Memory, [string]>(`SELECT ${COLUMNS} FROM memory WHERE superseded_by = ?`).all(id);
  }

  /** Every version before the current one, oldest first. */
  earlierVersions(id: string): Version[] {
    const sql = `SELECT ${VERSION_COLUMNS} FROM memory_history WHERE id = ? ORDER BY version`;
    return this.db.query<Version, [string]>(sql).all(id);
  }

  insert(memory: Memory, earlier: Version[] = []): void {
    const { lastInsertRowid } = this.db
      .query(`INSERT INTO memory (${COLUMNS}) VALUES (?, ?, ${VERSION_PARAMETERS}, ?)`)
      .run(memory.id, memory.key, ...VERSION_FIELDS.map((field) => memory[field]), memory.created_at);
    for (const version of earlier) this.keep(memory.id, version);
    this.index.put(documentOf(Number(lastInsertRowid), memory));
  }

  /** Makes the next version, and keeps the current one in the history. */
  revise(current: Memory, change: Partial<Version> & Pick<Version, "author">): Memory {
    const next: Memory = { ...current, updated_at: new Date().toISOString(), ...change, version: current.version + 1 };
    this.keep(current.id, current);
    const [[seq]] = this.db
      .query(`UPDATE memory SET (${VERSION_COLUMNS}) = (${VERSION_PARAMETERS}) WHERE id = ? RETURNING seq`)
      .values(...VERSION_FIELDS.map((field) => next[field]), current.id) as [[number]];
    const document = documentOf(seq, next);
    if (!Bun.deepEquals(document, documentOf(seq, current))) this.index.put(document);
    return next;
  }

  delete(id: string): void {
    const [[seq]] = this.db.query("DELETE FROM memory WHERE id = ? RETURNING seq").values(id) as [[number]];
    this.db.query("DELETE FROM memory_history WHERE id = ?").run(id);
    this.index.remove(seq);
  }

  close(): void {
    this.db.close();
  }

  /** Damage to the text index alone is mended by rebuilding it. */
  private repairing<T>(attempt: () => T): T {
    try {
      return attempt();
    } catch (error) {
      if (codeOf(error) !== "SQLITE_CORRUPT_VTAB") throw error;
      this.index.rebuild();
      return attempt();
    }
  }

  private keep(id: string, version: Version): void {
    this.db
      .query(`INSERT INTO memory_history (id, ${VERSION_COLUMNS}) VALUES (?, ${VERSION_PARAMETERS})`)
      .run(id, ...VERSION_FIELDS.map((field) => version[field]));
  }
}

export function openMemory(project: Project): MemoryStore {
  return new MemoryStore(openDatabase(join(project.stateDir, "memory.db"), OPTIONS));
}
