import type { Database } from "bun:sqlite";
import { codeOf } from "../../core/base/failure.ts";
import type { Project } from "../../core/project/project.ts";
import { type IndexedDocument, TextIndex } from "../../core/retrieval/text-index.ts";
import { scalar, snapshot, transact } from "../../core/store/database.ts";
import { openDatabase } from "../../core/store/open.ts";
import type { Memory, Summary, Version } from "./record.ts";
import { MEMORY_STORE } from "./schema.ts";

const VERSION_FIELDS = [
  "version",
  "tier",
  "state",
  "kind",
  "pinned",
  "gist",
  "content",
  "files",
  "commands",
  "superseded_by",
  "reason",
  "author",
  "updated_at",
] as const satisfies (keyof Version)[];
const VERSION_COLUMNS = VERSION_FIELDS.join(", ");
const COLUMNS = `id, key, ${VERSION_COLUMNS}, created_at`;
const VERSION_PARAMETERS = VERSION_FIELDS.map(() => "?").join(", ");

export interface Filter {
  states: readonly string[];
  tiers: readonly string[];
  kind?: string;
  author?: string;
}

/** A column is named only when it is asked about, so that a plain count reads the index alone. */
function filtered({ states, tiers, kind, author }: Filter, except: string[]): [sql: string, ...values: string[]] {
  const marks = (list: readonly string[]): string => list.map(() => "?").join();
  const conditions = [`state IN (${marks(states)})`, `tier IN (${marks(tiers)})`];
  const values = [...states, ...tiers];
  for (const [column, value] of Object.entries({ kind, author })) {
    if (!value) continue;
    conditions.push(`${column} = ?`);
    values.push(value);
  }
  if (except.length > 0) {
    conditions.push("seq NOT IN (SELECT seq FROM memory WHERE id IN (SELECT value FROM json_each(?)))");
    values.push(JSON.stringify(except));
  }
  return [`FROM memory WHERE ${conditions.join(" AND ")}`, ...values];
}

const valuesOf = (version: Version): (string | number | boolean | null)[] =>
  VERSION_FIELDS.map((field) => version[field]).map((value) => (Array.isArray(value) ? JSON.stringify(value) : value));

/** A team note's owner in the index is its number, negated. */
export function documentOf(owner: number, { gist, content, state }: Version): IndexedDocument {
  return { owner, title: gist, body: content, archived: state === "retired" };
}

const anchoredText = ({ gist, content, files, commands }: Version): string =>
  JSON.stringify([gist, content, files, commands]);

/** What the anchors of a memory's text are kept under once it has another, for when that text comes back. */
export const holderOfText = (id: string, { gist, content }: Pick<Version, "gist" | "content">): string =>
  `${id} ${Bun.hash(`${gist}\n${content.trim()}`).toString(36)}`;

/** In place of a holder to inherit from: the files as they were when the text was written. */
export const AS_WRITTEN = "as written";

/** The private memories' tables, and nothing of the rules about who may change what. */
export class MemoryStore {
  readonly index: TextIndex;

  constructor(readonly db: Database) {
    this.index = new TextIndex(db, () => this.documents());
  }

  /** As the index takes them: those of these owners, or all. */
  documents(owners?: number[]): IndexedDocument[] {
    const among = (owner: string): string => (owners ? `${owner} IN (${owners})` : "1");
    const notes = this.db.query(`SELECT seq, note FROM team_note WHERE ${among("-seq")}`).values() as [
      number,
      string,
    ][];
    return [
      ...this.rows<Version & { seq: number }>(`SELECT * FROM memory WHERE ${among("seq")}`).map((row) =>
        documentOf(row.seq, row),
      ),
      ...notes.map(([seq, note]) => documentOf(-seq, JSON.parse(note).memory)),
    ];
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
    return this.where("id = ?", id)[0];
  }

  /** The memories that a condition on their columns picks. */
  where(condition: string, ...values: (string | number)[]): Memory[] {
    return this.rows(`SELECT ${COLUMNS} FROM memory WHERE ${condition}`, ...values);
  }

  /** By their owner numbers in the index. */
  summaries(owners: number[]): Map<number, Summary> {
    const sql = `SELECT seq, id, key, version, tier, state, kind, pinned, gist, superseded_by, updated_at, created_at
      FROM memory WHERE seq IN (SELECT value FROM json_each(?))`;
    const rows = this.db.query<Summary & { seq: number }, [string]>(sql).all(JSON.stringify(owners));
    return new Map(rows.map(({ seq, ...summary }) => [seq, { ...summary, pinned: Boolean(summary.pinned) }]));
  }

  /** Oldest first. */
  all(): Memory[] {
    return this.where("1 ORDER BY seq");
  }

  /** Last changed first. */
  page(filter: Filter, limit: number, except: string[] = []): Memory[] {
    const [from, ...values] = filtered(filter, except);
    return this.rows(`SELECT ${COLUMNS} ${from} ORDER BY updated_at DESC, seq DESC LIMIT ?`, ...values, limit);
  }

  count(filter: Filter, except: string[] = []): number {
    const [from, ...values] = filtered(filter, except);
    return scalar<number>(this.db, `SELECT count(*) ${from}`, ...values) ?? 0;
  }

  /** The memories that this one directly replaced. */
  replacedBy(id: string): Memory[] {
    return this.where("superseded_by = ?", id);
  }

  /** Every version before the current one, oldest first. */
  earlierVersions(id: string): Version[] {
    return this.rows(`SELECT ${VERSION_COLUMNS} FROM memory_history WHERE id = ? ORDER BY version`, id);
  }

  insert(memory: Memory, earlier: Version[] = []): void {
    const { lastInsertRowid } = this.db
      .query(`INSERT INTO memory (${COLUMNS}) VALUES (?, ?, ${VERSION_PARAMETERS}, ?)`)
      .run(memory.id, memory.key, ...valuesOf(memory), memory.created_at);
    for (const version of earlier) this.keep(memory.id, version);
    this.index.put(documentOf(Number(lastInsertRowid), memory));
    this.anchorAgain(memory.id);
  }

  /** For a note that has moved. */
  rekey(id: string, key: string): void {
    this.db.query("UPDATE memory SET key = ? WHERE id = ?").run(key, id);
  }

  /** Makes the next version, and keeps the current one in the history. */
  revise(current: Memory, change: Partial<Version> & Pick<Version, "author">): Memory {
    const next: Memory = { ...current, updated_at: new Date().toISOString(), ...change, version: current.version + 1 };
    this.keep(current.id, current);
    const [[seq]] = this.db
      .query(`UPDATE memory SET (${VERSION_COLUMNS}) = (${VERSION_PARAMETERS}) WHERE id = ? RETURNING seq`)
      .values(...valuesOf(next), current.id) as [[number]];
    const document = documentOf(seq, next);
    if (!Bun.deepEquals(document, documentOf(seq, current))) this.index.put(document);
    if (anchoredText(next) !== anchoredText(current)) {
      this.keepAnchors(current.id, current);
      this.anchorAgain(current.id);
    }
    return next;
  }

  /** An observed lesson's counts move too often for each to be a version. */
  recount(memory: Memory): void {
    const sql = "UPDATE memory SET content = ?, updated_at = ? WHERE id = ? RETURNING seq";
    const seq = scalar<number>(this.db, sql, memory.content, memory.updated_at, memory.id);
    if (seq) this.index.put(documentOf(seq, memory));
  }

  /**
   * Has its anchors worked out afresh. They take the files as the holders in `inherits` saw them, or else as they are
   * now. Only someone who is writing the text can vouch for that, so it is never the default.
   */
  anchorAgain(holder: string, inherits = [AS_WRITTEN]): void {
    this.db.query("REPLACE INTO anchor_todo VALUES (?, ?)").run(holder, JSON.stringify(inherits));
  }

  keepAnchors(holder: string, memory: Memory): void {
    // Until they are worked out, its anchors are still those of another text.
    if (scalar(this.db, "SELECT 1 FROM anchor_todo WHERE holder = ?", holder)) return;
    const sql =
      "REPLACE INTO anchor SELECT ?, id, kind, pattern, paths, baselines FROM anchor WHERE holder = ? AND kind != 'command'";
    this.db.query(sql).run(holderOfText(memory.id, memory), holder);
  }

  delete(id: string): void {
    const seq = scalar<number>(this.db, "DELETE FROM memory WHERE id = ? RETURNING seq", id);
    for (const table of ["memory_history", "anchor", "shared"])
      this.db.query(`DELETE FROM ${table} WHERE id = ?`).run(id);
    if (seq) this.index.remove(seq);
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

  private rows<Row extends Version>(sql: string, ...values: (string | number | null)[]): Row[] {
    return (this.db.query(sql).all(...values) as Record<string, string>[]).map(
      (row) =>
        ({
          ...row,
          pinned: Boolean(row.pinned),
          files: JSON.parse(`${row.files}`),
          commands: JSON.parse(`${row.commands}`),
        }) as Row,
    );
  }

  private keep(id: string, version: Version): void {
    this.db
      .query(`INSERT INTO memory_history (id, ${VERSION_COLUMNS}) VALUES (?, ${VERSION_PARAMETERS})`)
      .run(id, ...valuesOf(version));
  }
}

export const openMemory = (project: Project): MemoryStore => new MemoryStore(openDatabase(project, MEMORY_STORE));
