import type { Database } from "bun:sqlite";
import { scalar, transact } from "../store/database.ts";
import { splitPassages } from "./passages.ts";
import { indexTermsOf } from "./terms.ts";

export interface IndexedDocument {
  owner: number;
  title: string;
  body: string;
  /** Found only by a search that asks for archived documents. */
  archived: boolean;
}

export interface Passage {
  id: number;
  owner: number;
  /** The title's terms, then the body's. */
  terms: string[];
  titleLength: number;
  distinctTerms: number;
}

/** Names a table. An index in another format lacks that table, and is rebuilt. */
const INDEX_FORMAT = "passage_format_1";

// Passage ids only grow, so those above the newest vector are exactly the ones still to be embedded.
const TABLES: Record<string, string> = {
  passage: `CREATE TABLE passage (
      id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL, archived INTEGER NOT NULL,
      title_terms TEXT NOT NULL, body_terms TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX passage_by_owner ON passage (owner);
    CREATE INDEX passage_archived ON passage (id) WHERE archived;
    CREATE TRIGGER passage_removed AFTER DELETE ON passage BEGIN
      INSERT INTO passage_text (passage_text, rowid, title_terms, body_terms)
        VALUES ('delete', old.id, old.title_terms, old.body_terms);
      DELETE FROM passage_vector WHERE passage = old.id;
    END`,
  passage_text: `CREATE VIRTUAL TABLE passage_text USING fts5(
      title_terms, body_terms, content = passage, content_rowid = id, tokenize = "ascii tokenchars '_'")`,
  passage_term: "CREATE VIRTUAL TABLE passage_term USING fts5vocab(passage_text, row)",
  passage_tokens: "CREATE TABLE passage_tokens (id INTEGER PRIMARY KEY, tokens BLOB NOT NULL)",
  passage_vector: `CREATE TABLE passage_vector (
      id INTEGER PRIMARY KEY AUTOINCREMENT, model TEXT NOT NULL, passage INTEGER NOT NULL,
      whole BLOB NOT NULL, title BLOB NOT NULL, token_ids BLOB NOT NULL, UNIQUE (passage, model));
    CREATE INDEX passage_vector_by_model ON passage_vector (model, passage);
    CREATE TRIGGER passage_vector_removed AFTER DELETE ON passage_vector BEGIN
      DELETE FROM passage_tokens WHERE id = old.id;
    END`,
  [INDEX_FORMAT]: `CREATE TABLE ${INDEX_FORMAT} (unused)`,
};

/** The derived tables that live beside a feature's own, and the full-text side of searching them. */
export class TextIndex {
  constructor(
    readonly db: Database,
    private readonly allDocuments: () => Iterable<IndexedDocument>,
  ) {
    if (!this.isComplete()) transact(db, () => this.isComplete() || this.rebuild());
  }

  /** Call inside the transaction that changes the document, so that the two never disagree. */
  put({ owner, title, body, archived }: IndexedDocument): void {
    this.remove(owner);
    const titleTerms = indexTermsOf(title);
    for (const passage of splitPassages(body)) {
      const bodyTerms = indexTermsOf(passage);
      const { lastInsertRowid } = this.db
        .query("INSERT INTO passage VALUES (NULL, ?, ?, ?, ?, ?, ?)")
        .run(owner, archived, titleTerms, bodyTerms, title, passage);
      this.db
        .query("INSERT INTO passage_text (rowid, title_terms, body_terms) VALUES (?, ?, ?)")
        .run(lastInsertRowid, titleTerms, bodyTerms);
    }
  }

  remove(owner: number): void {
    // Looked up first, since even a delete that matches nothing makes FTS5 flush its pending terms.
    if (scalar(this.db, "SELECT 1 FROM passage WHERE owner = ?", owner)) {
      this.db.query("DELETE FROM passage WHERE owner = ?").run(owner);
    }
  }

  /** FTS5 keeps deleted terms in its older segments until they are written again. */
  forgetRemoved(): void {
    this.db.run("INSERT INTO passage_text (passage_text) VALUES ('rebuild')");
  }

  rebuild(): void {
    transact(this.db, () => {
      const formats = this.db.query("SELECT name FROM sqlite_schema WHERE name GLOB 'passage_format_*'").values();
      for (const name of [...Object.keys(TABLES), ...formats.flat()]) this.db.run(`DROP TABLE IF EXISTS "${name}"`);
      for (const sql of Object.values(TABLES)) this.db.run(sql);
      for (const document of this.allDocuments()) this.put(document);
    });
  }

  size(): number {
    return scalar<number>(this.db, "SELECT count(*) FROM passage") ?? 0;
  }

  /** In how many passages each term stands. Terms that stand in none are left out. */
  frequencies(terms: string[]): Map<string, number> {
    const sql = "SELECT term, doc FROM json_each(?) AS wanted CROSS JOIN passage_term ON term = wanted.value";
    return new Map(this.db.query(sql).values(JSON.stringify(terms)) as [string, number][]);
  }

  /** Ids of the passages that hold any of the terms, best first. */
  match(terms: string[], limit: number, withArchived: boolean): number[] {
    if (terms.length === 0) return [];
    const sql = `SELECT rowid FROM passage_text
      WHERE passage_text MATCH ? AND (? OR +rowid NOT IN (SELECT id FROM passage WHERE archived))
      ORDER BY bm25(passage_text, 2, 1) LIMIT ?`;
    const anyTerm = terms.map((term) => `"${term}"`).join(" OR ");
    return this.db.query(sql).values(anyTerm, withArchived, limit).flat() as number[];
  }

  passages(ids: number[]): Passage[] {
    if (ids.length === 0) return [];
    const sql = "SELECT id, owner, title_terms, body_terms FROM passage WHERE id IN (SELECT value FROM json_each(?))";
    return (this.db.query(sql).values(JSON.stringify(ids)) as [number, number, string, string][]).map(
      ([id, owner, titleTerms, bodyTerms]) => {
        const title = titleTerms.split(" ");
        const terms = [...title, ...bodyTerms.split(" ")];
        return { id, owner, terms, titleLength: title.length, distinctTerms: new Set(terms).size };
      },
    );
  }

  private isComplete(): boolean {
    const names = Object.keys(TABLES);
    const sql = "SELECT count(*) FROM sqlite_schema WHERE name IN (SELECT value FROM json_each(?))";
    return scalar(this.db, sql, JSON.stringify(names)) === names.length;
  }
}
