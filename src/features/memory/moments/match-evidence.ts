import type { Cause } from "../push-log.ts";
import type { Recalled } from "../recall.ts";

/** What a match rests on, in measures alone: it holds no word of the query. */
export function evidenceOf({
  signals: { tokenMatch, titleCosine, passageCosine, identifiers, wordPairs, bm25 },
}: Recalled): string {
  const measures = {
    "word likeness": tokenMatch,
    "gist cosine": titleCosine,
    "text cosine": passageCosine,
    BM25: tokenMatch === undefined ? bm25 : undefined,
  };
  const parts = Object.entries(measures).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${value.toFixed(2)}`,
  );
  return [
    ...parts,
    ...(identifiers > 0 ? ["an identifier matches"] : []),
    ...(wordPairs > 0 ? [`word pairs ${Math.round(Math.expm1(wordPairs))}`] : []),
  ].join(", ");
}

export const matchOf = (hit: Recalled): Cause => ({ score: Number(hit.score.toFixed(2)), evidence: evidenceOf(hit) });
