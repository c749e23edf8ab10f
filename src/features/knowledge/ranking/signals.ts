import { isIdentifier } from "../../../core/retrieval/terms.ts";
import type { Passage } from "../../../core/retrieval/text-index.ts";
import { saturated, type TextQuery } from "../../../core/retrieval/text-query.ts";
import { asInt8, cosine } from "../../../core/retrieval/vector-math.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import { counterOf } from "../term-counts.ts";
import type { Candidate } from "./candidates.ts";

export const TYPICAL_CHUNK_TERMS = 90;
/** An identifier's parts are terms too, so it would otherwise count several times over. */
const IDENTIFIER_WEIGHT = 0.6;
const FILE_BM25 = [0.9, 0.9] as const;

/** Each is near 0 for no evidence and near 1 for a good match, whatever the query's length. */
export interface Signals {
  cosine: number;
  /** Against the file's first chunk, which says what the file is about. */
  openingCosine: number;
  chunkWords: number;
  fileWords: number;
  wordPairs: number;
}

export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
const weightOf = (term: string): number => (isIdentifier(term) ? IDENTIFIER_WEIGHT : 1);

/** For each candidate's file. In its BM25 a term counts less the more of these files hold it, as it cannot part them. */
export function fileSignals(
  { db }: KnowledgeIndex,
  candidates: Candidate[],
  { words, vector }: { words: TextQuery; vector: Float32Array | undefined },
  typicalLengths: Map<number, number>,
): Map<number, { fileWords: number; openingCosine: number | undefined }> {
  const terms = [...words.frequencies.keys()];
  const countsIn = counterOf(terms);
  const views = new Map(candidates.map(({ owner, view }) => [owner, view]));
  const sql = `SELECT document.id, length, counts, (SELECT bytes FROM vector WHERE digest =
      (SELECT digest FROM chunk WHERE chunk.document = document.id ORDER BY id LIMIT 1))
    FROM json_each(?) AS asked
    CROSS JOIN document ON document.id = asked.value CROSS JOIN document_terms ON document_terms.id = asked.value`;
  const rows = db.query(sql).values(JSON.stringify([...views.keys()])) as [
    number,
    number,
    Uint8Array,
    Uint8Array | null,
  ][];
  const files = rows.map(([id, length, blob, opening]) => ({ id, length, counts: countsIn(blob), opening }));
  const weights = terms.map((term, at) => {
    const holding = files.filter(({ counts }) => counts[at]).length;
    return weightOf(term) * Math.sqrt((words.rarities.get(term) ?? 0) * Math.log((files.length + 1) / (holding + 0.5)));
  });
  const mass = sum(weights) || 1;
  return new Map(
    files.map(({ id, length, counts, opening }) => {
      const relativeLength = length / (typicalLengths.get(views.get(id) ?? 0) ?? 1);
      const worths = counts.map((count, at) => (weights[at] ?? 0) * saturated(count, relativeLength, ...FILE_BM25));
      const openingCosine = vector && opening ? cosine(vector, asInt8(opening)) : undefined;
      return [id, { fileWords: sum(worths) / mass, openingCosine }];
    }),
  );
}

type ChunkSignals = Pick<Signals, "chunkWords" | "wordPairs"> & { holdsAll: boolean };

export function chunkSignals(words: TextQuery): (candidate: Passage) => ChunkSignals {
  const weight = (term: string): number => weightOf(term) * (words.rarities.get(term) ?? 0);
  const mass = sum([...words.frequencies.keys()].map(weight)) || 1;
  const parts = [...words.rarities.keys()].filter((term) => !isIdentifier(term));
  return (candidate) => {
    const { counts, pairs } = words.tally(candidate, 1);
    const relativeLength = candidate.terms.length / TYPICAL_CHUNK_TERMS;
    return {
      chunkWords: sum([...counts].map(([term, count]) => weight(term) * saturated(count, relativeLength))) / mass,
      wordPairs: sum([...pairs].flatMap((pair) => pair.split(" ")).map(weight)) / 2 / mass,
      holdsAll: counts.size > 0 && parts.every((term) => counts.has(term)),
    };
  };
}
