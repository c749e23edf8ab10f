import { join } from "node:path";
import { sha256 } from "../../core/base/digest.ts";
import { statIfThere } from "../../core/base/files.ts";
import { scalar } from "../../core/store/database.ts";
import type { Definition, GitMode } from "./definition.ts";
import { dropIfUnused } from "./documents.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import type { Skips } from "./reading/skips.ts";

const DROPPED_AT_ONCE = 200;

/** What the last complete reading found. */
export interface Report {
  git_mode: GitMode;
  skips: Skips;
  /** Of a file, in terms. */
  typicalLength: number;
  /** How many chunks are source or prose, and how many are in modules of code. */
  textChunks: number;
  moduleChunks: number;
  /** The programming language of most of its files, if there is one. */
  language: string | undefined;
  at: string;
}

export interface FileRecord {
  path: string;
  /** Empty when the file must be read again to tell whether it has changed. */
  signature: string;
  bytes: number;
  document: number | null;
  skipped: string | null;
}

/** Names the set of files, so that a new name or description costs nothing. */
export const viewKey = ({ path, include, exclude, git_mode, max_file_bytes }: Definition): string =>
  sha256(JSON.stringify([path, include, exclude, git_mode, max_file_bytes])).slice(0, 16);

/** One corpus as one worktree has it. */
export class View {
  readonly key: string;
  /** Held by whoever reads its files into the index. */
  readonly lockPath: string;

  constructor(
    readonly index: KnowledgeIndex,
    private readonly worktree: string,
    readonly definition: Definition,
  ) {
    this.key = viewKey(definition);
    this.lockPath = join(index.dir, `${this.key}-${sha256(worktree).slice(0, 8)}.lock`);
  }

  /** The id is 0, and nothing else is known, before its first reading begins. */
  progress(): { id: number; remaining: number | null; report: Report | undefined } {
    const sql = "SELECT id, remaining, report FROM view WHERE worktree = ? AND key = ?";
    const [row] = this.index.db.query(sql).values(this.worktree, this.key) as [number, number | null, string | null][];
    return { id: row?.[0] ?? 0, remaining: row?.[1] ?? null, report: row?.[2] ? JSON.parse(row[2]) : undefined };
  }

  setProgress(remaining: number, report?: Report): void {
    const sql = `INSERT INTO view VALUES (NULL, ?1, ?2, ?3, ?4)
      ON CONFLICT DO UPDATE SET remaining = ?3, report = coalesce(?4, report)`;
    this.index.db.query(sql).run(this.worktree, this.key, remaining, report ? JSON.stringify(report) : null);
  }

  signatures(): Map<string, string> {
    const rows = this.index.db.query("SELECT path, signature FROM file WHERE view = ?").values(this.progress().id);
    return new Map(rows as [string, string][]);
  }

  signatureOf(path: string): string | undefined {
    return scalar(this.index.db, "SELECT signature FROM file WHERE view = ? AND path = ?", this.progress().id, path);
  }

  forgetSignatures(): void {
    this.index.db.query("UPDATE file SET signature = '' WHERE view = ?").run(this.progress().id);
  }

  totals(): { files: number; bytes: number; chunks: number } & Pick<
    Report,
    "typicalLength" | "textChunks" | "moduleChunks"
  > {
    const sql = `SELECT count(*) AS files, total(bytes) AS bytes, total(chunks) AS chunks,
      total(chunks * (role IN ('source', 'prose'))) AS textChunks, total(chunks * (summary IS NOT NULL)) AS moduleChunks,
      coalesce(avg(length), 0) AS typicalLength FROM file JOIN document ON document.id = document WHERE view = ?`;
    return this.index.db.query(sql).get(this.progress().id) as ReturnType<View["totals"]>;
  }

  /** The files that were passed over for what they hold. */
  skippedFiles(): [path: string, reason: string][] {
    const sql = "SELECT path, skipped FROM file WHERE view = ? AND skipped IS NOT NULL ORDER BY path";
    return this.index.db.query(sql).values(this.progress().id) as [string, string][];
  }
}

/** Call inside a transaction. Without a record the file is removed. */
export function putFile(index: KnowledgeIndex, view: number, path: string, record?: FileRecord): void {
  const { db } = index;
  const old = scalar<number | null>(db, "DELETE FROM file WHERE view = ? AND path = ? RETURNING document", view, path);
  if (record) {
    const { signature, bytes, document, skipped } = record;
    db.query("INSERT INTO file VALUES (NULL, ?, ?, ?, ?, ?, ?)").run(view, path, signature, bytes, document, skipped);
  }
  if (old) dropIfUnused(index, old);
}

/** Drops the views that `isUnwanted` picks and those of deleted worktrees, with the text that only they held. */
export function dropViews(index: KnowledgeIndex, isUnwanted: (worktree: string, key: string) => boolean): void {
  const { db } = index;
  for (const [id, worktree, key] of db.query("SELECT id, worktree, key FROM view").values() as [
    number,
    string,
    string,
  ][]) {
    if (isUnwanted(worktree, key) || !statIfThere(worktree)) db.query("DELETE FROM view WHERE id = ?").run(id);
  }
  const strays = db.query("SELECT view, path FROM file WHERE view NOT IN (SELECT id FROM view)").values();
  while (strays.length > 0) {
    const batch = strays.splice(-DROPPED_AT_ONCE) as [number, string][];
    index.write(() => {
      for (const [view, path] of batch) putFile(index, view, path);
    });
  }
}
