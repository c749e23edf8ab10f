// Ranking among documents and snippets of code, where only what a chunk and its file say can tell them apart.
import type { TextQuery } from "../../../core/retrieval/text-query.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Candidate } from "./candidates.ts";
import { fileSignals, type Signals } from "./signals.ts";

/** A question and the prose that answers it share words. A question and the code that answers it often do not. */
const WEIGHTS: Record<"prose" | "code", Signals> = {
  prose: { cosine: 6.4, openingCosine: 3.3, chunkWords: 1.8, fileWords: 3.6, wordPairs: 2.2 },
  code: { cosine: 11, openingCosine: 1, chunkWords: 0.6, fileWords: 0.5, wordPairs: 0.3 },
};

const LEADERS = 8;

export type Matched = Candidate & Pick<Signals, "chunkWords" | "wordPairs"> & { bonus: number };

function weighed(signals: Signals, codeShare: number): number {
  let score = 0;
  for (const name of Object.keys(signals) as (keyof Signals)[]) {
    score += signals[name] * (WEIGHTS.prose[name] * (1 - codeShare) + WEIGHTS.code[name] * codeShare);
  }
  return score;
}

/** By the chunk's id, without its bonus. */
export function documentScores(
  index: KnowledgeIndex,
  hits: Matched[],
  query: { words: TextQuery; vector: Float32Array | undefined },
  typicalLengths: Map<number, number>,
): Map<number, number> {
  const files = fileSignals(index, hits, query, typicalLengths);
  const bestCosine = Math.max(0, ...hits.map(({ cosine = 0 }) => cosine));
  const rated = hits.map(({ id, owner, isCode, bonus, chunkWords, wordPairs, cosine: own }) => {
    // A chunk with no vector is taken to be as close in meaning as it is in words.
    const cosine = own ?? bestCosine * Math.min(0.9, chunkWords);
    const { fileWords = 0, openingCosine = cosine } = files.get(owner) ?? {};
    const signals = { chunkWords, wordPairs, cosine, openingCosine, fileWords };
    return { id, isCode, signals, score: weighed(signals, 0.5) + bonus };
  });
  // All are weighed alike, so that prose and code can share one list. The likeliest answers decide how.
  const leaders = rated.sort((a, b) => b.score - a.score).slice(0, LEADERS);
  const codeShare = query.vector ? leaders.filter(({ isCode }) => isCode).length / leaders.length : 0;
  return new Map(rated.map(({ id, signals }) => [id, weighed(signals, codeShare)]));
}
