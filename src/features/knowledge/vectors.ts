import type { Database } from "bun:sqlite";
import type { Embedder } from "../../core/retrieval/embedder.ts";
import { toBytes } from "../../core/retrieval/vector-math.ts";
import { scalar } from "../../core/store/database.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import { forModel } from "./wording.ts";

const UNUSED_KEPT_MS = 14 * 24 * 60 * 60 * 1000;

/** Prose gains most from vectors, then source. */
const QUEUE = `INSERT OR IGNORE INTO waiting
  SELECT chunk.id, CASE role WHEN 'prose' THEN 2 WHEN 'source' THEN 1 ELSE 0 END
  FROM document CROSS JOIN chunk ON chunk.document = document.id
  WHERE chunk.digest IS NOT NULL AND NOT EXISTS (SELECT 1 FROM vector WHERE vector.digest = chunk.digest)`;

export function queueChunks(db: Database, document: number): void {
  db.query(`${QUEUE} AND document.id = ?`).run(document);
}

/** Vectors from another model are dropped, and every chunk waits again. */
export function adoptModel(index: KnowledgeIndex, model: string): void {
  if (index.note("model") === model && !index.note("text_only")) return;
  index.write(() => {
    index.setNote("text_only", undefined);
    if (index.note("model") === model) return;
    index.db.run(`DELETE FROM vector; ${QUEUE}`);
    index.setNote("model", model);
  });
}

/** How many chunks lack a vector, counting no further than `limit`. */
export function waitingCount({ db }: KnowledgeIndex, limit: number): number {
  return scalar<number>(db, "SELECT count(*) FROM (SELECT 1 FROM waiting LIMIT ?)", limit) ?? 0;
}

export function waitingIn(index: KnowledgeIndex, view: number, limit = -1): number {
  if (waitingCount(index, 1) === 0) return 0;
  const sql = `SELECT count(*) FROM (SELECT 1 FROM file CROSS JOIN chunk ON chunk.document = file.document
    CROSS JOIN waiting ON waiting.chunk = chunk.id WHERE view = ? LIMIT ?)`;
  return scalar<number>(index.db, sql, view, limit) ?? 0;
}

/**
 * Embeds some chunks and commits, so that a kill loses one batch at most. False when there is no more to do.
 * Of the most urgent, the newest come first, so that an edit does not queue behind a first build; a second process takes the oldest.
 */
export async function embedSome(
  index: KnowledgeIndex,
  embedder: Embedder,
  limit: number,
  from: "newest" | "oldest",
): Promise<boolean> {
  const { db } = index;
  const sql = `SELECT chunk.digest, iif(summary IS NULL, title, ''), coalesce(summary, body), is_code
    FROM waiting CROSS JOIN chunk ON chunk.id = waiting.chunk CROSS JOIN passage ON passage.id = chunk.id
    CROSS JOIN document ON document.id = chunk.document WHERE urgency = (SELECT max(urgency) FROM waiting)
    ORDER BY waiting.chunk ${from === "newest" ? "DESC" : ""} LIMIT ?`;
  const made = new Map<number, Int8Array>();
  for (const [digest, title, body, isCode] of db.query(sql).values(limit) as [number, string, string, number][]) {
    if (!made.has(digest))
      made.set(digest, toBytes((await embedder.passage(...forModel(title, body, isCode > 0))).whole));
  }
  if (made.size === 0) return false;
  return index.write(() => {
    if (index.note("model") !== embedder.model.id) return false;
    for (const [digest, bytes] of made) {
      db.query("INSERT OR IGNORE INTO vector VALUES (NULL, ?, NULL, ?)").run(digest, bytes);
      db.query("DELETE FROM waiting WHERE chunk IN (SELECT id FROM chunk WHERE digest = ?)").run(digest);
    }
    return true;
  });
}

export function dropUnusedVectors(index: KnowledgeIndex, keptMs = UNUSED_KEPT_MS): void {
  const isUsed = "EXISTS (SELECT 1 FROM chunk WHERE chunk.digest = vector.digest)";
  const mark = `UPDATE vector SET unused_since = iif(unused_since, NULL, ?) WHERE ${isUsed} = (unused_since IS NOT NULL)`;
  index.write(() => {
    index.db.query(mark).run(Date.now());
    index.db.query("DELETE FROM vector WHERE unused_since <= ?").run(Date.now() - keptMs);
  });
}
