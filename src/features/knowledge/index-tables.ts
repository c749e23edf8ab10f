// All of this is derived. A document is one content at one path, so worktrees and corpora that agree share it.
// A view is one corpus as one worktree has it. Changing how files are read or cut needs a new format number.
import type { Tables } from "../../core/retrieval/text-index.ts";

export const INDEX_TABLES: Tables = {
  view: `CREATE TABLE view (
      id INTEGER PRIMARY KEY AUTOINCREMENT, worktree TEXT NOT NULL, key TEXT NOT NULL,
      remaining INTEGER, report TEXT, UNIQUE (worktree, key))`,
  file: `CREATE TABLE file (
      id INTEGER PRIMARY KEY AUTOINCREMENT, view INTEGER NOT NULL, path TEXT NOT NULL, signature TEXT NOT NULL,
      bytes INTEGER NOT NULL, document INTEGER, skipped TEXT, UNIQUE (view, path));
    CREATE INDEX file_by_document ON file (document, view);
    CREATE INDEX file_by_view ON file (view)`,
  // Only a module, which is a file of several definitions, has a summary.
  document: `CREATE TABLE document (
      id INTEGER PRIMARY KEY AUTOINCREMENT, digest TEXT NOT NULL UNIQUE, chunks INTEGER NOT NULL,
      length INTEGER NOT NULL, role TEXT NOT NULL, summary TEXT, source_path TEXT, source_blob TEXT)`,
  document_terms: "CREATE TABLE document_terms (id INTEGER PRIMARY KEY, counts BLOB NOT NULL)",
  // Which source files hold a term, under the document's id.
  source_text: `CREATE VIRTUAL TABLE source_text USING fts5(
      terms, content = '', contentless_delete = 1, detail = none, tokenize = "ascii tokenchars '_#/'")`,
  // A chunk is a passage, under the same id. Its digest is of what the model reads, and names its vector, if it has one.
  chunk: `CREATE TABLE chunk (
      id INTEGER PRIMARY KEY, document INTEGER NOT NULL, digest INTEGER, is_code INTEGER NOT NULL,
      defines TEXT NOT NULL);
    CREATE INDEX chunk_by_document ON chunk (document, id, digest);
    CREATE INDEX chunk_by_digest ON chunk (digest) WHERE digest IS NOT NULL`,
  citation: `CREATE TABLE citation (
      id INTEGER PRIMARY KEY, start_line INTEGER NOT NULL, end_line INTEGER NOT NULL, page INTEGER,
      heading TEXT NOT NULL, truncated INTEGER NOT NULL, is_markup INTEGER NOT NULL, quote TEXT)`,
  vector: `CREATE TABLE vector (
      id INTEGER PRIMARY KEY AUTOINCREMENT, digest INTEGER NOT NULL UNIQUE, unused_since INTEGER, bytes BLOB NOT NULL)`,
  waiting: `CREATE TABLE waiting (chunk INTEGER PRIMARY KEY, urgency INTEGER NOT NULL);
    CREATE INDEX waiting_by_urgency ON waiting (urgency)`,
  note: "CREATE TABLE note (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
  passage_format_knowledge_4: "CREATE TABLE passage_format_knowledge_4 (unused)",
};
