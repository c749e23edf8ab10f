import type { Database } from "bun:sqlite";
import { isDamage, scalar, transactUncounted } from "../store/database.ts";
import { PASSED_OVER, VECTOR_TABLES } from "./backlog.ts";
import { splitPassages } from "./passages.ts";
import { type Reading, splitStems, withStems } from "./stems.ts";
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
  /** The same text as the stems of its language, where that is not English. */
  stems?: Reading;
  /** Filled in when first needed. */
  distinctTerms?: number;
}

/** A passage as it is stored, with the terms that it is found by. */
export interface PassageText {
  title: string;
  body: string;
  titleTerms: string;
  bodyTerms: string;
}

/** The statements that create derived tables, by the table's name. */
export type Tables = Record<string, string>;

/** Names a table. An index in another format lacks that table, and is rebuilt. */
const INDEX_FORMAT = "passage_format_2";

/** In passages. */
const LARGE = 20_000;
const COMMON_FROM = 10_000;
/** The share by which an index may grow or shrink before its common terms are counted again. */
const COMMON_DRIFT = 0.002;

const TEXT_TABLES: Tables = {
  passage: `CREATE TABLE passage (
      id INTEGER PRIMARY KEY AUTOINCREMENT, owner INTEGER NOT NULL, archived INTEGER NOT NULL,
      title_terms TEXT NOT NULL, body_terms TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL);
    CREATE INDEX passage_by_owner ON passage (owner);
    CREATE INDEX passage_archived ON passage (id) WHERE archived;
    CREATE TRIGGER passage_removed AFTER DELETE ON passage BEGIN
      INSERT INTO passage_text (passage_text, rowid, title_terms, body_terms)
        VALUES ('delete', old.id, old.title_terms, old.body_terms);
    END`,
  passage_text: `CREATE VIRTUAL TABLE passage_text USING fts5(
      title_terms, body_terms, content = passage, content_rowid = id, tokenize = "ascii tokenchars '_'")`,
  passage_term: "CREATE VIRTUAL TABLE passage_term USING fts5vocab(passage_text, row)",
  [INDEX_FORMAT]: `CREATE TABLE ${INDEX_FORMAT} (unused)`,
};

/** SQL that is true where the passage whose id is `found` may be returned. Undefined where any may. */
export type SearchFilter = string | undefined;

export const archiveScope = (withArchived: boolean): SearchFilter =>
  withArchived ? undefined : "found NOT IN (SELECT id FROM passage WHERE archived)";

function passagesOf({ title, body }: IndexedDocument): PassageText[] {
  const titleTerms = indexTermsOf(title);
  return splitPassages(body).map((passage) => {
    return { title, body: passage, titleTerms, bodyTerms: withStems(indexTermsOf(passage), title, passage) };
  });
}

/** The derived tables that live beside a feature's own, and the full-text side of searching them. */
export class TextIndex {
  private readonly tables: Tables;
  /** The frequencies that are slow to count, and the index's size when the first of them was. */
  private readonly common = new Map<string, number>();
  private commonAsOf = 0;

  /** `companions` are built and dropped with the text's tables. */
  constructor(
    readonly db: Database,
    private readonly allDocuments: () => Iterable<IndexedDocument>,
    companions: Tables = VECTOR_TABLES,
  ) {
    this.tables = { ...TEXT_TABLES, ...companions };
    if (!this.isComplete()) transactUncounted(db, () => this.isComplete() || this.rebuild());
  }

  /** Call inside the transaction that changes the document, so that the two never disagree. */
  put(document: IndexedDocument): void {
    this.remove(document.owner);
    for (const passage of passagesOf(document)) this.add(document.owner, passage, document.archived);
  }

  /** Returns the passage's id. Ids only grow. */
  add(owner: number, { title, body, titleTerms, bodyTerms }: PassageText, archived = false): number {
    const { lastInsertRowid } = this.db
      .query("INSERT INTO passage VALUES (NULL, ?, ?, ?, ?, ?, ?)")
      .run(owner, archived, titleTerms, bodyTerms, title, body);
    this.db
      .query("INSERT INTO passage_text (rowid, title_terms, body_terms) VALUES (?, ?, ?)")
      .run(lastInsertRowid, titleTerms, bodyTerms);
    return Number(lastInsertRowid);
  }

  remove(owner: number): void {
    // Looked up first, since even a delete that matches nothing makes FTS5 flush its pending terms.
    if (scalar(this.db, "SELECT 1 FROM passage WHERE owner = ?", owner)) {
      this.db.query("DELETE FROM passage WHERE owner = ?").run(owner);
    }
  }

  /** FTS5 keeps deleted terms in its older segments, unless it has been told from the start to take them out. */
  forgetRemoved(): void {
    if (scalar(this.db, "SELECT v FROM passage_text_config WHERE k = 'secure-delete'")) return;
    this.reindex();
    this.db.run("INSERT INTO passage_text (passage_text, rank) VALUES ('secure-delete', 1)");
  }

  /** Worth doing after many changes: a lookup then reads one segment. */
  compact(): void {
    this.db.run("INSERT INTO passage_text (passage_text) VALUES ('optimize')");
  }

  rebuild(): void {
    transactUncounted(this.db, () => {
      const formats = this.db.query("SELECT name FROM sqlite_schema WHERE name GLOB 'passage_format_*'").values();
      for (const name of [...Object.keys(this.tables), ...formats.flat()])
        this.db.run(`DROP TABLE IF EXISTS "${name}"`);
      for (const sql of Object.values(this.tables)) this.db.run(sql);
      // Deleting is slower so, which suits memories and not documents that are read again whenever they change.
      if ("passage_tokens" in this.tables) this.forgetRemoved();
      for (const document of this.allDocuments()) this.put(document);
    });
  }

  /** Whether FTS5 agrees with the passages. */
  isSound(): boolean {
    try {
      this.db.run("INSERT INTO passage_text (passage_text, rank) VALUES ('integrity-check', 1)");
      return true;
    } catch (error) {
      if (isDamage(error)) return false;
      throw error;
    }
  }

  /** Leaves it as a rebuild would, but keeps the vectors of passages that are right. Returns how many documents were not. */
  mend(): number {
    const stored = this.db.query(`SELECT title, body, title_terms AS titleTerms, body_terms AS bodyTerms FROM passage
      WHERE owner = ? AND archived = ? AND NOT (${PASSED_OVER}) ORDER BY id`);
    return transactUncounted(this.db, () => {
      const wasSound = this.isSound();
      this.reindex();
      const documents = [...this.allDocuments()];
      const wrong = documents.filter((one) => !Bun.deepEquals(stored.all(one.owner, one.archived), passagesOf(one)));
      for (const document of wrong) this.put(document);
      const strays = this.db
        .query("DELETE FROM passage WHERE owner NOT IN (SELECT value FROM json_each(?)) RETURNING owner")
        .values(JSON.stringify(documents.map(({ owner }) => owner)));
      return wasSound ? wrong.length + new Set(strays.flat()).size : documents.length;
    });
  }

  /** Counting a large index takes longer than searching it. FTS5 keeps the count, first in its averages record. */
  size(): number {
    let kept = 0;
    for (const byte of scalar<Uint8Array>(this.db, "SELECT block FROM passage_text_data WHERE id = 1") ?? []) {
      kept = 128 * kept + (byte & 127);
      if (byte < 128) break;
    }
    return kept > LARGE ? kept : (scalar<number>(this.db, "SELECT count(*) FROM passage") ?? 0);
  }

  /** In how many passages each term stands. Terms that stand in none are left out. */
  frequencies(terms: string[]): Map<string, number> {
    const sql = "SELECT term, doc FROM json_each(?) AS wanted CROSS JOIN passage_term ON term = wanted.value";
    if (this.common.size > 0 && Math.abs(this.size() / this.commonAsOf - 1) > COMMON_DRIFT) this.common.clear();
    const unknown = terms.filter((term) => !this.common.has(term));
    const counted = new Map(this.db.query(sql).values(JSON.stringify(unknown)) as [string, number][]);
    for (const [term, count] of counted) {
      if (count < COMMON_FROM) continue;
      if (this.common.size === 0) this.commonAsOf = this.size();
      this.common.set(term, count);
    }
    return new Map(
      terms.flatMap((term): [string, number][] => {
        const count = counted.get(term) ?? this.common.get(term);
        return count ? [[term, count]] : [];
      }),
    );
  }

  /** Ids of the passages that hold any of the phrases, best first. A phrase is one term, or several with spaces. */
  match(phrases: string[], limit: number, scope: SearchFilter): number[] {
    if (phrases.length === 0) return [];
    const ranked =
      "SELECT rowid AS found FROM passage_text WHERE passage_text MATCH ? ORDER BY bm25(passage_text, 2, 1)";
    // The inner limit keeps SQLite from testing the scope on every match, rather than on the best until it has enough.
    const sql = scope ? `SELECT found FROM (${ranked} LIMIT -1) WHERE ${scope} LIMIT ?` : `${ranked} LIMIT ?`;
    const anyPhrase = phrases.map((phrase) => `"${phrase}"`).join(" OR ");
    return this.db.query(sql).values(anyPhrase, limit).flat() as number[];
  }

  passages(ids: number[]): Passage[] {
    if (ids.length === 0) return [];
    const sql = "SELECT id, owner, title_terms, body_terms FROM passage WHERE id IN (SELECT value FROM json_each(?))";
    return (this.db.query(sql).values(JSON.stringify(ids)) as [number, number, string, string][]).map(
      ([id, owner, titleTerms, stored]) => {
        const [bodyTerms, stems] = splitStems(stored);
        const title = titleTerms.split(" ");
        const terms = [...title, ...bodyTerms.split(" ")];
        return { id, owner, terms, titleLength: title.length, stems };
      },
    );
  }

  private reindex(): void {
    this.db.run("INSERT INTO passage_text (passage_text) VALUES ('rebuild')");
  }

  private isComplete(): boolean {
    const names = Object.keys(this.tables);
    const sql = "SELECT count(*) FROM sqlite_schema WHERE name IN (SELECT value FROM json_each(?))";
    return scalar(this.db, sql, JSON.stringify(names)) === names.length;
  }
}
