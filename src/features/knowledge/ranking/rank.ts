import type { Embedder } from "../../../core/retrieval/embedder.ts";
import { clipped, MODEL_CHARACTER_LIMIT, QUERY_CHARACTER_LIMIT } from "../../../core/retrieval/query.ts";
import { TextQuery } from "../../../core/retrieval/text-query.ts";
import type { KnowledgeIndex } from "../knowledge-index.ts";
import { waitingCount } from "../vectors.ts";
import type { Report } from "../view.ts";
import { unescaped } from "../wording.ts";
import { anyBears, type Evidence } from "./bearing.ts";
import { bonusOf, DECISIVE } from "./bonuses.ts";
import { type Candidate, candidatesFor, type Meaning } from "./candidates.ts";
import { documentScores, type Matched } from "./document-scores.ts";
import { ProjectSearch } from "./project.ts";
import { chunkSignals } from "./signals.ts";
import { Wanted } from "./wanted.ts";

/** With this share of its text in modules of code, what is searched is ranked wholly as a project. */
const PROJECT_FROM = 0.2;
/** In a project the question is mostly which file, so another file comes before more of the same. */
const PROJECT_REPEAT_DISCOUNT = 4;
/** For code that commits like the query have changed. Prose is left out, since nearly every commit changes a changelog. */
const PAST_CHANGES_WEIGHT = 3;
/** A smaller project lacks so many ordinary words that their absence says little. */
const JUDGED_FROM_CHUNKS = 500;
/** The model cuts what it cannot read into single letters, and finds that close to any code or hash. */
const LEAST_LETTERS_A_TOKEN = 2;
const LEAST_DEPTH = 40;
const ASSUMED_FILE_LENGTH = 300;

export interface Ranked extends Candidate {
  bonus: number;
  score: number;
}

export interface Searched {
  id: number;
  report: Report | undefined;
}

/** From 0 for documents and snippets to 1 for a project. Until a first reading ends, it is taken to be one. */
function projectShareOf(views: Searched[]): number {
  const total = (name: "moduleChunks" | "textChunks"): number =>
    views.reduce((sum, { report }) => sum + (report?.[name] ?? 1), 0);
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
    isLegible: text.replace(/\s/g, "").length >= LEAST_LETTERS_A_TOKEN * tokens.length,
    neighbours: await (await import("./nearest.ts")).neighboursIn(index, embedder.model, views),
    unrelatedBelow: embedder.model.profile.unrelatedBelow,
  };
}

const bestFirst = (a: Ranked, b: Ranked): number =>
  b.score - a.score || (a.path < b.path ? -1 : a.path > b.path ? 1 : a.id - b.id);

/** While vectors are missing, a low cosine shows nothing. */
const evidenceFor = (index: KnowledgeIndex, meaning: Meaning | undefined): Evidence[] =>
  !meaning ? ["words"] : waitingCount(index, 1) > 0 ? ["words", "meaning"] : ["meaning"];

/** Embeds the query, and returns the rest of the search. Run that in a read transaction, to see one state. */
export async function prepareRanking(
  index: KnowledgeIndex,
  embedder: Embedder | undefined,
  rawQuery: string,
  views: Searched[],
  limit: number,
  pastChangesOf: (candidate: Candidate) => number,
): Promise<() => Ranked[]> {
  const query = unescaped(clipped(rawQuery, QUERY_CHARACTER_LIMIT)).trim();
  const text = withoutLanguage(query, views);
  const ids = views.map(({ id }) => id);
  const meaning = embedder && (await meaningOf(index, embedder, text, ids));
  const wanted = new Wanted(query);
  const projectShare = projectShareOf(views);
  const lengths = new Map(views.map(({ id, report }) => [id, report?.typicalLength || ASSUMED_FILE_LENGTH]));

  return () => {
    const size = index.text.size();
    const words = new TextQuery(text, index.text, size);
    const asked = { words, wanted, meaning, vector: meaning?.vector };
    const project = projectShare > 0 ? new ProjectSearch(index, lengths, asked) : undefined;
    const depth = Math.max(LEAST_DEPTH, 2 * limit);
    const matchOf = chunkSignals(words);
    const matched = candidatesFor(index, ids, asked, depth, (found) => project?.furtherChunks(found) ?? []).map(
      (candidate): Matched => {
        const { holdsAll, ...match } = matchOf(candidate);
        return { ...candidate, ...match, bonus: bonusOf(index, candidate, wanted, holdsAll, projectShare > 0.5) };
      },
    );
    const asDocuments = projectShare < 1 ? documentScores(index, matched, asked, lengths) : undefined;
    const inProject = project?.scores(matched);
    const relatedFrom = meaning?.isLegible ? meaning.unrelatedBelow : Infinity;
    const ranked = matched
      .filter(({ chunkWords, bonus, cosine = 0 }) => chunkWords > 0 || bonus > 0 || cosine >= relatedFrom)
      .map((hit): Ranked => {
        const score =
          (asDocuments?.get(hit.id) ?? 0) * (1 - projectShare) + (inProject?.get(hit.id) ?? 0) * projectShare;
        return { ...hit, score: score + hit.bonus };
      })
      .sort(bestFirst);

    const [first] = ranked;
    const isJudged =
      first &&
      projectShare === 1 &&
      size >= JUDGED_FROM_CHUNKS &&
      first.bonus < DECISIVE / 2 &&
      !wanted.intent.isChange;
    if (isJudged && !anyBears(ranked, first.score - first.bonus, words, size, evidenceFor(index, meaning))) return [];
    const pastWeight = PAST_CHANGES_WEIGHT * projectShare * (1 - wanted.intent.leansToProse);
    for (const hit of ranked.filter(({ role }) => role === "source" || role === "test"))
      hit.score += pastWeight * pastChangesOf(hit);
    for (const [, ...repeats] of Map.groupBy(ranked, ({ owner }) => owner).values()) {
      for (const hit of repeats) hit.score -= PROJECT_REPEAT_DISCOUNT * projectShare;
    }
    return ranked.sort(bestFirst);
  };
}
