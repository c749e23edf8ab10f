// Whether anything that a search of a project found bears on the query. Some chunk is always the nearest, and most
// queries share a word with any project.
import { specificity } from "../../../core/retrieval/common-words.ts";
import type { TextQuery } from "../../../core/retrieval/text-query.ts";
import type { Candidate } from "./candidates.ts";
import { sum } from "./signals.ts";

const LEADERS = 10;
const TYPICAL_CHUNKS = 2500;
const LARGEST_CHUNKS = 30_000;
/** A document may answer in other words altogether. */
const PARAPHRASE_FROM = 0.55;

/** Something bears on the query where the weighted sum is above 0. */
const WEIGHTS = {
  words: {
    bias: -11,
    size: -0.5,
    score: 0.35,
    held: 2.9,
    pairs: 1.5,
    unknown: -3,
    specificity: 2.3,
    length: 1.9,
    cosine: 0,
  },
  meaning: {
    bias: -9.1,
    size: -0.5,
    score: 0.2,
    held: 4.75,
    pairs: 1.9,
    unknown: -1.5,
    specificity: 2.1,
    length: 0.3,
    cosine: 4.9,
  },
};

export type Evidence = keyof typeof WEIGHTS;

/** `hits` are best first, and `score` is the first one's. Any one kind of `evidence` is enough. */
export function anyBears(
  hits: Candidate[],
  score: number,
  words: TextQuery,
  chunks: number,
  evidence: Evidence[],
): boolean {
  const terms = [...words.rarities.keys()];
  const massOf = (some: string[]): number =>
    sum(some.map((term) => Math.sqrt((words.rarities.get(term) ?? 0) * specificity(term))));
  const mass = massOf(terms) || 1;
  const tallies = hits.slice(0, LEADERS).map((hit) => words.tally(hit, 1));
  if (terms.length > 0 && tallies.some(({ counts }) => counts.size === terms.length)) return true;
  if (hits.some(({ role, cosine = 0 }) => role === "prose" && cosine >= PARAPHRASE_FROM)) return true;
  const signals: (typeof WEIGHTS)[Evidence] = {
    bias: 1,
    // A larger project matches more by chance.
    size: Math.log(Math.min(chunks, LARGEST_CHUNKS) / TYPICAL_CHUNKS),
    score,
    held: Math.max(0, ...tallies.map(({ counts }) => massOf([...counts.keys()]))) / mass,
    pairs: Math.log1p(Math.max(0, ...tallies.map(({ pairs }) => pairs.size))),
    unknown: massOf(terms.filter((term) => !words.frequencies.has(term))) / mass,
    specificity: sum(terms.map(specificity)) / (terms.length || 1),
    length: Math.log1p(terms.length),
    cosine: Math.max(0, ...hits.map(({ cosine = 0 }) => cosine)),
  };
  const names = Object.keys(signals) as (keyof typeof signals)[];
  return evidence.some((kind) => sum(names.map((name) => WEIGHTS[kind][name] * signals[name])) > 0);
}
