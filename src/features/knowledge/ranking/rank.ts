import type { Embedder } from "../../../core/retrieval/embedder.ts";
import { clipped, MODEL_CHARACTER_LIMIT, QUERY_CHARACTER_LIMIT } from "../../../core/retrieval/query.ts";
import { TextQuery } from "../../../core/retrieval/text-query.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import type { Report } from "../view.ts";
import { unescaped } from "../wording.ts";
import { bearingSignals } from "./bearing.ts";
import { bonusOf } from "./bonuses.ts";
import { type Candidate, candidatesFor, type Meaning } from "./candidates.ts";
import { ProjectSearch, type ProjectSignals, weighedInProject } from "./project.ts";
import { chunkSignals, fileSignals, type Signals } from "./signals.ts";
import { Wanted } from "./wanted.ts";

/** A question and the prose that answers it share words. A question and the code that answers it often do not. */
const WEIGHTS: Record<"prose" | "code", Signals> = {
  prose: { cosine: 6.4, openingCosine: 3.3, chunkWords: 1.8, fileWords: 3.6, wordPairs: 2.2 },
  code: { cosine: 11, openingCosine: 1, chunkWords: 0.6, fileWords: 0.5, wordPairs: 0.3 },
};

/** With this share of its text in modules of code, what is searched is ranked wholly as a project. */
const PROJECT_FROM = 0.25;
/** In a project the question is mostly which file, so another file comes before more of the same. */
const PROJECT_REPEAT_DISCOUNT = 4;
const LEAST_DEPTH = 40;
const LEADERS = 8;
const ASSUMED_FILE_LENGTH = 300;

export interface Ranked extends Candidate {
  signals: Signals;
  inProject: ProjectSignals;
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

/** From 0 for documents and snippets to 1 for a project. Until a first reading ends, it is taken to be one. */
function projectShareOf(views: Searched[]): number {
  const total = (name: "moduleChunks" | "textChunks"): number => views.reduce((sum, { report }) => sum + (report?.[name] ?? 1), 0);
  return Math.min(1, total("moduleChunks") / (total("textChunks") || 1) / PROJECT_FROM);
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
  return {
    vector: whole,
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
  const projectShare = projectShareOf(views);
  const blended = (documents: number, project: number): number => documents + projectShare * (project - documents);

  return () => {
    const words = new TextQuery(text, index.text, index.text.size());
    const lengths = new Map(views.map(({ id, report }) => [id, report?.typicalLength || ASSUMED_FILE_LENGTH]));
    const vector = meaning?.vector;
    const project = projectShare > 0 ? new ProjectSearch(index, lengths, { words, wanted, vector }) : undefined;
    const depth = Math.max(LEAST_DEPTH, 2 * limit);
    const candidates = candidatesFor(index, ids, { words, wanted, meaning }, depth, (found) => project?.furtherChunks(found) ?? []);
    const files = fileSignals(index, candidates, { words, vector }, lengths);
    const projectSignals = project?.signalsOf(candidates);
    const matchOf = chunkSignals(words);
    const bestCosine = Math.max(0, ...candidates.map(({ cosine = 0 }) => cosine));

    const ranked = candidates.flatMap((candidate): Ranked | [] => {
      const { holdsAll, ...match } = matchOf(candidate);
      // A chunk with no vector yet is taken to be as close in meaning as it is in words.
      const cosine = candidate.cosine ?? bestCosine * Math.min(0.9, match.chunkWords);
      const { fileWords = 0, openingCosine = cosine } = files.get(candidate.owner) ?? {};
      const signals = { ...match, cosine, openingCosine, fileWords };
      const bonus = bonusOf(index, candidate, wanted, holdsAll, projectShare > 0.5);
      const inProject = projectSignals?.get(candidate.id) ?? {};
      const isRelated = match.chunkWords > 0 || bonus > 0 || (inProject.nameWords ?? 0) > 0 || cosine >= (meaning?.unrelatedBelow ?? 1);
      return isRelated ? { ...candidate, signals, inProject, bonus, score: weighed(signals, 0.5) + bonus } : [];
    });

    // All are weighed alike, so that prose and code can share one list. The likeliest answers decide how.
    const leaders = ranked.sort(bestFirst).slice(0, LEADERS);
    const codeShare = meaning ? leaders.filter(({ isCode }) => isCode).length / leaders.length : 0;
    for (const hit of ranked) hit.score = blended(weighed(hit.signals, codeShare), weighedInProject(hit.inProject)) + hit.bonus;
    for (const [, ...repeats] of Map.groupBy(ranked.sort(bestFirst), ({ owner }) => owner).values()) {
      for (const hit of repeats) hit.score -= blended(0, PROJECT_REPEAT_DISCOUNT);
    }
    bearingSignals(ranked.sort(bestFirst), words);
    return ranked;
  };
}
