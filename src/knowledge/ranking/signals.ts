import { isIdentifier } from "../../retrieval/terms.ts";
import { saturated, type TextQuery } from "../../retrieval/text-query.ts";
import { asInt8, dot } from "../../retrieval/vector-math.ts";
import { isTest } from "../formats/kinds.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import { counterOf } from "../term-counts.ts";
import type { Candidate } from "./candidates.ts";
import type { Wanted } from "./wanted.ts";

const TYPICAL_CHUNK_TERMS = 90;
const OPENING_CHUNKS = 3;

/** Each is near 0 for no evidence and near 1 for a good match, whatever the query's length. */
export interface Signals {
  cosine: number;
  /** Against the file's first chunks, which say what it is about. */
  openingCosine: number;
  chunkWords: number;
  fileWords: number;
  wordPairs: number;
}

const sum = (values: Iterable<number>): number => [...values].reduce((total, value) => total + value, 0) || 0;

/** BM25 of each candidate's whole file. A term counts less the more of these files hold it, as it cannot part them. */
export function fileWords(
  { db }: KnowledgeIndex,
  candidates: Candidate[],
  words: TextQuery,
  typicalLength: (view: number) => number,
): Map<number, number> {
  const terms = [...words.frequencies.keys()];
  const countsIn = counterOf(terms);
  const views = new Map(candidates.map(({ owner, view }) => [owner, view]));
  const sql = `SELECT document.id, length, counts FROM json_each(?) AS asked
    CROSS JOIN document ON document.id = asked.value CROSS JOIN document_terms ON document_terms.id = asked.value`;
  const rows = db.query(sql).values(JSON.stringify([...views.keys()])) as [number, number, Uint8Array][];
  const files = rows.map(([id, length, blob]) => ({ id, length, counts: countsIn(blob) }));
  const weights = terms.map((term, at) => {
    const holding = files.filter(({ counts }) => counts[at]).length;
    return Math.sqrt((words.rarities.get(term) ?? 0) * Math.log((files.length + 1) / (holding + 0.5)));
  });
  const mass = sum(weights) || 1;
  return new Map(
    files.map(({ id, length, counts }) => {
      const relativeLength = length / typicalLength(views.get(id) ?? 0);
      return [id, sum(counts.map((count, at) => (weights[at] ?? 0) * saturated(count, relativeLength))) / mass];
    }),
  );
}

export function chunkWords(
  words: TextQuery,
): (candidate: Candidate) => Pick<Signals, "chunkWords" | "wordPairs"> & { holdsAll: boolean } {
  const rarity = (term: string): number => words.rarities.get(term) ?? 0;
  const mass = sum([...words.frequencies.keys()].map(rarity)) || 1;
  const parts = [...words.rarities.keys()].filter((term) => !isIdentifier(term));
  return (candidate) => {
    const { counts, pairs } = words.tally(candidate, 1);
    const relativeLength = candidate.terms.length / TYPICAL_CHUNK_TERMS;
    return {
      chunkWords: sum([...counts].map(([term, count]) => rarity(term) * saturated(count, relativeLength))) / mass,
      wordPairs: sum([...pairs].flatMap((pair) => pair.split(" ")).map(rarity)) / 2 / mass,
      holdsAll: counts.size > 0 && parts.every((term) => counts.has(term)),
    };
  };
}

export function openingCosine({ db }: KnowledgeIndex, document: number, query: Float32Array): number | undefined {
  const sql = `SELECT bytes FROM (SELECT digest FROM chunk WHERE document = ? ORDER BY id LIMIT ${OPENING_CHUNKS})
    CROSS JOIN vector USING (digest)`;
  const vectors = (db.query(sql).values(document) as [Uint8Array][]).map(([bytes]) => asInt8(bytes));
  if (vectors.length === 0) return undefined;
  const total = new Float32Array(query.length);
  for (const vector of vectors)
    for (let at = 0; at < total.length; at++) total[at] = (total[at] as number) + (vector[at] as number);
  return dot(query, total) / Math.sqrt(dot(total, total));
}

/** Far more than all other signals together can give, so that it settles the order. */
const DECISIVE = 20;

/** What a chunk earns by holding the phrase or the identifier as it was typed. */
export function phraseBonus({ db }: KnowledgeIndex, { id, owner }: Candidate, wanted: Wanted): number {
  const reach = wanted.isOneWord ? 0 : 1;
  const sql = "SELECT id, body FROM passage WHERE id BETWEEN ? AND ? AND +owner = ?";
  const bodies = new Map(db.query(sql).values(id - reach, id + reach, owner) as [number, string][]);
  const standing = wanted.standing([id - 1, id, id + 1].map((near) => bodies.get(near) ?? ""));
  if (!standing) return 0;
  if (!wanted.isDistinctive) return wanted.isOneWord ? 0 : 1;
  if (standing === "literal") return 2 * DECISIVE;
  // "parse config" in a sentence is hardly `parse_config`.
  return wanted.isOneWord ? 1 : DECISIVE;
}

/** A definition beats the name's uses, and those beat its tests. */
export function codeBonus({ defines, isCode, path }: Candidate, wanted: Wanted, asksForTests: boolean): number {
  const defined = wanted.definedAmong(defines);
  const isPlainWord = wanted.isOneWord && !wanted.isDistinctive && /^[a-z]+$/.test(wanted.names[0] ?? "");
  const bonus = defined * (wanted.isOnlyName && !isPlainWord ? 3 * DECISIVE : 6);
  return isCode && isTest(path) && !asksForTests ? bonus / 2 - 2 : bonus;
}
