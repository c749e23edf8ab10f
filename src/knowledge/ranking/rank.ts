import type { Embedder } from "../../retrieval/embedder.ts";
import { clipped, MODEL_CHARACTER_LIMIT, QUERY_CHARACTER_LIMIT } from "../../retrieval/query.ts";
import { TextQuery } from "../../retrieval/text-query.ts";
import { pooled } from "../../retrieval/vector-math.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Report } from "../view.ts";
import { unescaped } from "../wording.ts";
import { type Candidate, candidatesFor, type Meaning } from "./candidates.ts";
import { chunkWords, codeBonus, fileWords, openingCosine, phraseBonus, type Signals } from "./signals.ts";
import { Wanted } from "./wanted.ts";

/** A question and the prose that answers it share words. A question and the code that answers it often do not. */
export const WEIGHTS: Record<"prose" | "code", Signals> = {
  prose: { cosine: 6.9, openingCosine: 3.6, chunkWords: 2, fileWords: 3.5, wordPairs: 2.1 },
  code: { cosine: 11, openingCosine: 1, chunkWords: 0.8, fileWords: 0.6, wordPairs: 0.4 },
};

const LEAST_DEPTH = Number(process.env.DEPTH ?? 40);
const FINALISTS = 24;
const ASSUMED_FILE_LENGTH = 300;

export interface Ranked extends Candidate {
  signals: Signals;
  bonus: number;
  score: number;
}

export interface Searched {
  id: number;
  report: Report | undefined;
}

function weighed(signals: Signals, codeShare: number): number {
  let score = 0;
  for (const name of Object.keys(signals) as (keyof Signals)[]) {
    score += signals[name] * (WEIGHTS.prose[name] * (1 - codeShare) + WEIGHTS.code[name] * codeShare);
  }
  return score;
}

/** Among Python files, the word "python" says nothing, and misleads both the model and the text index. */
function withoutLanguage(query: string, views: Searched[]): string {
  const [language, ...others] = new Set(views.map(({ report }) => report?.language));
  if (!language || language.length < 3 || others.length > 0) return query;
  const rest = query.replace(new RegExp(`(?<!\\S)(?:in )?${language}(?!\\S)`, "gi"), "").trim();
  return rest.includes(" ") ? rest : query;
}

async function meaningOf(
  index: KnowledgeIndex,
  embedder: Embedder,
  text: string,
  views: number[],
): Promise<Meaning | undefined> {
  const { whole, tokens } = await embedder.query(clipped(text, MODEL_CHARACTER_LIMIT));
  if (!tokens.some(({ meaningful }) => meaningful)) return undefined;
  const telling = tokens.filter(({ meaningful, everyday }) => meaningful && !everyday).map(({ vector }) => vector);
  return {
    // The telling words count twice: as part of the whole, and by themselves.
    vector: pooled([whole, pooled(telling, whole.length)], whole.length),
    neighbours: await (await import("./nearest.ts")).neighboursIn(index, embedder.model, views),
    unrelatedBelow: embedder.model.profile.unrelatedBelow,
  };
}

const bestFirst = (a: Ranked, b: Ranked): number =>
  b.score - a.score || (a.path < b.path ? -1 : a.path > b.path ? 1 : a.id - b.id);

/** Embeds the query, and returns the rest of the search. Run that in a read transaction, to see one state. */
export async function prepareRanking(
  index: KnowledgeIndex,
  embedder: Embedder | undefined,
  rawQuery: string,
  views: Searched[],
  limit: number,
): Promise<() => Ranked[]> {
  const query = unescaped(clipped(rawQuery, QUERY_CHARACTER_LIMIT)).trim();
  const text = withoutLanguage(query, views);
  const ids = views.map(({ id }) => id);
  const meaning = embedder && (await meaningOf(index, embedder, text, ids));
  const wanted = new Wanted(query);

  return () => {
    const words = new TextQuery(text, index.text, index.text.size());
    const candidates = candidatesFor(index, ids, { words, wanted, meaning }, Math.max(LEAST_DEPTH, 2 * limit));
    const typicalLength = (view: number): number =>
      views.find(({ id }) => id === view)?.report?.typicalLength || ASSUMED_FILE_LENGTH;
    const files = fileWords(index, candidates, words, typicalLength);
    const matchOf = chunkWords(words);
    const bestCosine = Math.max(0, ...candidates.map(({ cosine = 0 }) => cosine));
    const asksForTests = words.rarities.has("test");

    const ranked = candidates.flatMap((candidate): Ranked | [] => {
      const { holdsAll, ...match } = matchOf(candidate);
      // A chunk with no vector yet is taken to be as close in meaning as it is in words.
      const cosine = candidate.cosine ?? bestCosine * Math.min(0.9, match.chunkWords);
      const signals = { ...match, cosine, openingCosine: cosine, fileWords: files.get(candidate.owner) ?? 0 };
      const phrase = holdsAll || candidate.mayHoldPhrase ? phraseBonus(index, candidate, wanted) : 0;
      const bonus = phrase + codeBonus(candidate, wanted, asksForTests);
      const isRelated = match.chunkWords > 0 || bonus > 0 || cosine >= (meaning?.unrelatedBelow ?? 1);
      return isRelated ? { ...candidate, signals, bonus, score: weighed(signals, 0.5) + bonus } : [];
    });

    // All are weighed alike, so that prose and code can share one list. The likeliest answers decide how.
    const leaders = ranked.sort(bestFirst).slice(0, 8);
    const codeShare = meaning ? leaders.filter(({ isCode }) => isCode).length / leaders.length : 0;
    const rescore = (): Ranked[] => {
      for (const hit of ranked) hit.score = weighed(hit.signals, codeShare) + hit.bonus;
      return ranked.sort(bestFirst);
    };
    const finalists = rescore().splice(Math.max(FINALISTS, 2 * limit)) && ranked;
    for (const [owner, hits] of meaning ? Map.groupBy(finalists, (hit) => hit.owner) : []) {
      const opening = meaning && openingCosine(index, owner, meaning.vector);
      for (const { signals } of hits) signals.openingCosine = opening ?? signals.cosine;
    }
    return rescore();
  };
}
