// How the past shares one list with documents and code, whose scores are on another scale.

import type { Result } from "../results.ts";
import type { Answer } from "../search.ts";
import { looksBack } from "./question.ts";
import type { PastHit } from "./search.ts";

/** Of the places, the most that the past may take from documents. */
const SHARE = { ordinary: 0.2, past: 0.6 };
/** Of the query's words, the least that it must hold to take one. */
const LEAST_COVERAGE = { ordinary: 0.75, past: 0.5 };

const textOf = ({ path, heading, text, snippet }: Result): string => [path, heading, text ?? snippet].join("\n");

/**
 * It fills the places that documents leave. It takes one of theirs, from the end, only by holding more of the query
 * than any of them, or where the question is about the past. Only such a question puts it first.
 */
export function blend(
  documents: Result[],
  hits: PastHit[],
  query: string,
  limit: number,
  isNamed: boolean,
): Pick<Answer, "results" | "more_in"> {
  const ranked = hits.toSorted((a, b) => b.result.score - a.result.score);
  const isAsked = looksBack(query);
  const kind = isAsked || isNamed ? "past" : "ordinary";
  // Years of talk share a word with any query, and must not fill an answer that would be "nothing".
  const all = ranked.flatMap(({ result, coverageOf }) =>
    kind === "past" || coverageOf(textOf(result)) >= LEAST_COVERAGE.past ? result : [],
  );
  if (documents.length === 0) return { results: all.slice(0, limit) };

  const good = ranked.filter(({ result, coverageOf }) => {
    const own = coverageOf(textOf(result));
    return own >= LEAST_COVERAGE[kind] && (kind === "past" || documents.every((one) => coverageOf(textOf(one)) < own));
  });
  const placed = good.slice(0, Math.max(Math.floor(limit * SHARE[kind]), Number(isAsked))).map(({ result }) => result);
  const kept = documents.slice(0, limit - placed.length);
  const results = [...new Set(isAsked ? [...placed, ...kept, ...all] : [...kept, ...placed, ...all])].slice(0, limit);
  const left = good.flatMap(({ result }) => (results.includes(result) ? [] : result.knowledge_base));
  return { results, more_in: [...new Set(left)] };
}
