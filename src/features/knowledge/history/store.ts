// One database for each of the two. It outlives the transcripts, which agents prune, but no backup holds it.

import type { Database } from "bun:sqlite";
import { join } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import type { Project } from "../../../core/project/project.ts";
import { type IndexedDocument, TextIndex } from "../../../core/retrieval/text-index.ts";
import { isDamage, scalar, transact } from "../../../core/store/database.ts";
import { discardDatabase, openDatabase } from "../../../core/store/open.ts";
import { scrub } from "../../../core/store/traces.ts";
import { fileOf, type HistoryBase } from "./bases.ts";

const MIGRATIONS = [
  `CREATE TABLE entry (
     id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, thread TEXT NOT NULL, at INTEGER NOT NULL, branch TEXT,
     agent TEXT NOT NULL, role TEXT NOT NULL, text TEXT NOT NULL);
   CREATE INDEX entry_by_thread ON entry (thread, at);
   CREATE TABLE change (entry INTEGER NOT NULL, path TEXT NOT NULL, PRIMARY KEY (entry, path)) WITHOUT ROWID;
   CREATE INDEX change_by_path ON change (path);
   CREATE TABLE note (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID`,
];

const NAME_COLUMNS = [
  ["entry", "thread"],
  ["entry", "branch"],
  ["entry", "agent"],
  ["change", "path"],
];

/** A step of a session, or a commit. */
export interface Entry {
  /** Hexadecimal, and the same whenever it is read. */
  key: string;
  /** The session's id, or the commit's. */
  thread: string;
  at: number;
  branch: string | null;
  /** The harness, or the commit's author. */
  agent: string;
  role: "prompt" | "reply" | "command" | "edit" | "commit";
  text: string;
}

export type StoredEntry = Entry & { id: number };

const documentOf = (owner: number, body: string): IndexedDocument => ({ owner, title: "", body, archived: false });

export class HistoryStore {
  readonly text: TextIndex;

  constructor(readonly db: Database) {
    // Not OFF, with which a power cut could damage what cannot be read again.
    db.run("PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 8000000; PRAGMA cache_size = -16000");
    const all = () => db.query("SELECT id, text FROM entry WHERE text != ''").values() as [number, string][];
    this.text = new TextIndex(db, () => all().map((row) => documentOf(...row)), {});
  }

  write(work: () => void): void {
    transact(this.db, work);
  }

  has(key: string): boolean {
    return scalar(this.db, "SELECT 1 FROM entry WHERE key = ?", key) !== undefined;
  }

  add({ key, thread, at, branch, agent, role, text }: Entry, paths: string[] = []): void {
    const sql = "INSERT INTO entry VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)";
    const id = Number(this.db.query(sql).run(key, thread, Math.round(at), branch, agent, role, text).lastInsertRowid);
    for (const path of paths) this.db.query("INSERT OR IGNORE INTO change VALUES (?, ?)").run(id, path);
    if (text) this.text.put(documentOf(id, text));
  }

  remove(id: number): void {
    this.text.remove(id);
    this.db.query("DELETE FROM change WHERE entry = ?").run(id);
    this.db.query("DELETE FROM entry WHERE id = ?").run(id);
  }

  /** `clause` follows WHERE, and is never made of anyone's text. */
  entries(clause: string, ...values: (string | number)[]): StoredEntry[] {
    return this.db.query(`SELECT * FROM entry WHERE ${clause}`).all(...values) as StoredEntry[];
  }

  pathsOf(id: number): string[] {
    return this.db.query("SELECT path FROM change WHERE entry = ?").values(id).flat() as string[];
  }

  threads(): number {
    return scalar<number>(this.db, "SELECT count(DISTINCT thread) FROM entry") ?? 0;
  }

  note<Value>(name: string): Value | undefined {
    const value = scalar<string>(this.db, "SELECT value FROM note WHERE name = ?", name);
    return value && JSON.parse(value);
  }

  setNote(name: string, value: unknown): void {
    this.db.query("REPLACE INTO note VALUES (?, ?)").run(name, JSON.stringify(value));
  }

  /** Passes all text through `without`, and leaves no former bytes in the files. */
  rewrite(without: (text: string) => string): void {
    const { db } = this;
    this.write(() => {
      for (const { id, text } of db.query<StoredEntry, []>("SELECT id, text FROM entry").all()) {
        const rest = without(text);
        if (rest === text) continue;
        db.query("UPDATE entry SET text = ? WHERE id = ?").run(rest, id);
        this.text.put(documentOf(id, rest));
      }
      for (const [table, column] of NAME_COLUMNS) {
        const names = db.query(`SELECT DISTINCT ${column} FROM ${table} WHERE ${column} NOT NULL`).values().flat();
        const rename = db.query(`UPDATE OR REPLACE ${table} SET ${column} = ?2 WHERE ${column} = ?1`);
        for (const name of names as string[]) if (without(name) !== name) rename.run(name, without(name));
      }
      this.text.compact();
    });
    if (!scrub(db, []))
      throw new Failure("erase_unfinished", "Another process is reading the history. Repeat this erase to finish.");
  }
}

export const discardHistory = (project: Project, base: HistoryBase): void =>
  discardDatabase(join(project.stateDir, fileOf(base, "db")));

/** Open for no longer than `work`, so that no process holds one that was erased. A damaged one is begun again. */
export async function withHistory<T>(
  project: Project,
  base: HistoryBase,
  work: (store: HistoryStore) => T | Promise<T>,
): Promise<T> {
  const attempt = async (): Promise<T> => {
    const database = { file: fileOf(base, "db"), migrations: MIGRATIONS, patienceMs: 5000 };
    using db = openDatabase(project, { database });
    return await work(new HistoryStore(db));
  };
  try {
    return await attempt();
  } catch (error) {
    if (!isDamage(error)) throw error;
    discardHistory(project, base);
    return attempt();
  }
}
