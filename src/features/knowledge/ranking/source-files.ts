// Source files are looked up apart from chunks. A file's words may be spread over many chunks, and tests and documents
// repeat them more densely than the source does.
import { saturated, type TextQuery } from "../../../core/retrieval/text-query.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import { countTerms } from "../term-counts.ts";
import { outlineTerm, pathTerm } from "../wording.ts";

const FILES = 60;
/** These three bound a query's work, however large the project. */
const TERM_LIMIT = 12;
const ENTRY_BUDGET = 20_000;
const CHUNK_BUDGET = 2000;
const CHUNKS_OF_A_FILE = 500;
/** Few of the best files belong only to another worktree or knowledge base. */
const CHECKED = 2000;

const heaviest = (weights: Map<string, number>): [string, number][] =>
  [...weights].sort((a, b) => b[1] - a[1]).slice(0, TERM_LIMIT);

/** The documents that hold most of the query, above all in their paths and definitions' names. */
export function likelySources(
  { db }: KnowledgeIndex,
  views: number[],
  { frequencies }: TextQuery,
  weights: Map<string, number>,
): number[] {
  const terms = heaviest(new Map([...weights].filter(([term]) => frequencies.has(term))));
  const holders = db.query("SELECT json_group_array(rowid) FROM (SELECT rowid FROM source_text(?) LIMIT ?)");
  const scores = new Map<number, number>();
  for (const [term, weight] of terms) {
    let left = Math.floor(ENTRY_BUDGET / terms.length);
    for (const form of [pathTerm(term), outlineTerm(term), term]) {
      const ids: number[] = JSON.parse(holders.values(`"${form}"`, left)[0]?.[0] as string);
      // A term that very many files hold does not tell them apart.
      if (ids.length === left) break;
      left -= ids.length;
      for (const id of ids) scores.set(id, (scores.get(id) ?? 0) + weight);
    }
  }
  const best = [...scores].sort((a, b) => b[1] - a[1]).slice(0, CHECKED);
  const sql = `SELECT value FROM json_each(?)
    WHERE EXISTS (SELECT 1 FROM file WHERE document = value AND +view IN (${views.join()})) LIMIT ${FILES}`;
  return db
    .query(sql)
    .values(JSON.stringify(best.map(([id]) => id)))
    .flat() as number[];
}

/** Of each document, the two chunks that hold most of the query. */
export function bestChunksOf({ db }: KnowledgeIndex, documents: number[], weights: Map<string, number>): number[] {
  // A term is letters, digits and `_`, so it is no pattern.
  const anyTerm = new RegExp(
    ` (?:${heaviest(weights)
      .map(([term]) => term)
      .join("|")})(?= |$)`,
    "g",
  );
  const chunks = db.query("SELECT id, ' ' || title_terms || ' ' || body_terms FROM passage WHERE owner = ? LIMIT ?");
  let left = CHUNK_BUDGET;
  return documents.flatMap((document) => {
    const rows = chunks.values(document, Math.max(1, Math.min(left, CHUNKS_OF_A_FILE))) as [number, string][];
    left -= rows.length;
    const scored = rows.map(([id, text]) => {
      let score = 0;
      for (const [spaced, count] of countTerms(text.match(anyTerm) ?? [])) {
        score += (weights.get(spaced.slice(1)) ?? 0) * saturated(count, 1, 0.8);
      }
      return { id, score };
    });
    return scored
      .sort((a, b) => b.score - a.score)
      .slice(0, 2)
      .map(({ id }) => id);
  });
}
