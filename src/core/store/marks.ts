import type { Project } from "../project/project.ts";
import { redact, redactedJson } from "../secrets/redaction.ts";
import { scalar } from "./database.ts";
import { ExpendableStore } from "./expendable.ts";

const KEPT_FOR_MS = 30 * 24 * 60 * 60 * 1000;
const MOST_KEPT = 100_000;

const MIGRATIONS = [
  `CREATE TABLE mark (
     actor TEXT NOT NULL, kind TEXT NOT NULL, key TEXT NOT NULL, value TEXT NOT NULL, at INTEGER NOT NULL,
     PRIMARY KEY (actor, kind, key)
   ) WITHOUT ROWID;
   CREATE INDEX mark_by_age ON mark (at)`,
  "CREATE INDEX mark_by_kind ON mark (kind, actor)",
  // The journal shares this file, so that a hook opens one database for both.
  `CREATE TABLE journal (
    seq INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, kind TEXT NOT NULL, session TEXT NOT NULL,
    actor TEXT NOT NULL, agent TEXT NOT NULL, root TEXT NOT NULL, call TEXT NOT NULL, verdict TEXT NOT NULL,
    tools TEXT NOT NULL, rulings TEXT NOT NULL, edits TEXT NOT NULL, notes TEXT NOT NULL
  );
  CREATE INDEX journal_by_session ON journal (session);
  CREATE INDEX journal_ruled ON journal (seq) WHERE rulings != '[]';
  CREATE TABLE journal_text (seq INTEGER PRIMARY KEY, body TEXT NOT NULL)`,
];

export interface MarkRow {
  actor: string;
  key: string;
  value: string;
  at: number;
}

/** What each actor has been shown or has read. Losing it costs a repeat. */
export class Marks extends ExpendableStore {
  override readonly textColumns: [string, string][] = [
    ["mark", "value"],
    ["journal_text", "body"],
  ];
  get(actor: string, kind: string, key: string): string | undefined {
    const sql = "SELECT value FROM mark WHERE actor = ? AND kind = ? AND key = ?";
    return this.use((db) => scalar<string>(db, sql, actor, kind, redact(key)));
  }

  /** Returns the keys that were not marked before. */
  add(actor: string, kind: string, keys: string[], text = ""): string[] {
    if (keys.length === 0) return [];
    const sql = "INSERT OR IGNORE INTO mark VALUES (?, ?, ?, ?, ?)";
    const [value, at] = [redact(text), Date.now()];
    return this.write((db) => keys.filter((key) => db.query(sql).run(actor, kind, redact(key), value, at).changes));
  }

  /** Data is kept as JSON. */
  set(actor: string, kind: string, key: string, given: string | object): void {
    const row = [actor, kind, redact(key), typeof given === "string" ? redact(given) : redactedJson(given), Date.now()];
    this.write((db) => db.query("REPLACE INTO mark VALUES (?, ?, ?, ?, ?)").run(...row));
  }

  /** Oldest first. */
  own(actor: string, kind: string): MarkRow[] {
    const sql = "SELECT actor, key, value, at FROM mark WHERE actor = ? AND kind = ?";
    return this.use((db) => db.query<MarkRow, [string, string]>(sql).all(actor, kind)).sort((a, b) => a.at - b.at);
  }

  /** Of an actor and its subagents, or of everyone. Oldest first. */
  list(kind: string, actor?: string): MarkRow[] {
    const whose =
      actor === undefined ? "?2 IS NULL" : "actor >= ?2 AND actor < ?2 || ';' AND (actor = ?2 OR actor > ?2 || ':')";
    const sql = `SELECT actor, key, value, at FROM mark WHERE kind = ?1 AND ${whose} ORDER BY at`;
    return this.use((db) => db.query<MarkRow, [string, string | null]>(sql).all(kind, actor ?? null));
  }

  remove(actor: string, kind: string, key: string): void {
    const sql = "DELETE FROM mark WHERE actor = ? AND kind = ? AND key = ?";
    this.write((db) => db.query(sql).run(actor, kind, redact(key)));
  }

  clear(actor: string, kind: string): void {
    this.write((db) => db.query("DELETE FROM mark WHERE actor = ? AND kind = ?").run(actor, kind));
  }

  dropOld(): void {
    const oldestKept = `SELECT at FROM mark ORDER BY at DESC LIMIT 1 OFFSET ${MOST_KEPT}`;
    const sql = `DELETE FROM mark WHERE at <= max(?, coalesce((${oldestKept}), 0))`;
    this.write((db) => db.query(sql).run(Date.now() - KEPT_FOR_MS));
  }
}

export const SESSIONS_FILE = "sessions.db";

export const openMarks = (project: Project): Marks => new Marks(project, SESSIONS_FILE, MIGRATIONS);
