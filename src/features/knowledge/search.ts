import { relative } from "node:path";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { snapshot } from "../../core/store/database.ts";
import { openTallies } from "../../core/store/tallies.ts";
import type { Bases, Corpus } from "./corpora.ts";
import type { OtherUses } from "./excerpts/other-uses.ts";
import { type CorpusState, freshen, watchesOf } from "./freshness.ts";
import { COMMITS, isOn } from "./history/bases.ts";
import { blend } from "./history/blend.ts";
import { type KnowledgeIndex, withIndex } from "./knowledge-index.ts";
import type { Candidate } from "./ranking/candidates.ts";
import { prepareRanking } from "./ranking/rank.ts";
import { type Result, resultsOf } from "./results.ts";
import { type Condition, conditionOf, TALLY_KIND } from "./status.ts";

/** Within the time that a caller gives the service. */
const PATIENCE_MS = 2000;

export interface Answer {
  results: Result[];
  /** For an identifier. */
  other_uses?: OtherUses;
  knowledge_bases: Condition[];
  ranked_by: "text" | "text and meaning";
  /** The past's knowledge bases with good matches that documents left no place for. */
  more_in?: string[];
}

const NO_ANSWER: Answer = { results: [], knowledge_bases: [], ranked_by: "text" };

/** The search of the past reports a store that cannot be read. */
async function changesLike(query: string, { project }: Context): Promise<Map<string, number>> {
  if (!isOn(project, COMMITS)) return new Map();
  return (await import("./history/similar-changes.ts")).similarChanges(project, query).catch(() => new Map());
}

async function attempt(
  context: Context,
  index: KnowledgeIndex,
  corpora: Corpus[],
  query: string,
  limit: number,
  patienceMs: number,
): Promise<ReturnType<typeof resultsOf> & { states: CorpusState[]; hasModel: boolean }> {
  const states = await freshen(context, index, corpora, patienceMs);
  const views = states.flatMap((corpusState) => {
    const { id, report } = corpusState.view.progress();
    return corpusState.root && id ? { id, report, corpusState: { ...corpusState, root: corpusState.root } } : [];
  });
  const embedder = index.note("model") === context.embedder?.model.id ? context.embedder : undefined;
  const byView = new Map(views.map(({ id, corpusState }) => [id, corpusState]));
  const changes = await changesLike(query, context);
  const pastChangesOf = ({ view, path }: Candidate): number =>
    (changes.size > 0 && changes.get(relative(context.project.root, `${byView.get(view)?.root}/${path}`))) || 0;
  const rank = await prepareRanking(index, embedder, query, views, limit, pastChangesOf);
  const found = snapshot(index.db, () => resultsOf(index, context.project, byView, rank(), limit, query));
  return { ...found, states, hasModel: embedder !== undefined };
}

function tally({ project, resources }: Context, { knowledge_bases, results }: Answer): void {
  const entries = knowledge_bases.map(({ name }): [string, Record<string, number>] => {
    const own = results.filter((result) => result.knowledge_base === name);
    const results_stale = own.filter(({ stale }) => stale).length;
    return [
      name,
      { searches: 1, searches_empty: Number(own.length === 0), results_returned: own.length, results_stale },
    ];
  });
  bestEffort(project, "knowledge counts", () => resources.use(openTallies).add(TALLY_KIND, entries));
}

function searchFolders(context: Context, corpora: Corpus[], query: string, limit: number): Promise<Answer> {
  return withIndex(context, async (index) => {
    let found = await attempt(context, index, corpora, query, limit, PATIENCE_MS);
    if (found.sawChange && found.states.every(({ remaining }) => remaining === 0)) {
      // A change that sent no event, or came a moment ago.
      for (const { view } of found.states) watchesOf(context)?.end(view.lockPath);
      found = await attempt(context, index, corpora, query, limit, PATIENCE_MS / 4);
    }
    const { results, other_uses, states, hasModel } = found;
    return {
      results,
      other_uses,
      knowledge_bases: states.map(conditionOf),
      ranked_by: hasModel ? "text and meaning" : "text",
    };
  });
}

export async function search(
  context: Context,
  { corpora, past, areNamed }: Bases & { areNamed: boolean },
  query: string,
  limit: number,
): Promise<Answer> {
  // Together, since each may wait for an indexer.
  const [found, earlier] = await Promise.all([
    corpora.length > 0 ? searchFolders(context, corpora, query, limit) : NO_ANSWER,
    past.length > 0 &&
      import("./history/search.ts").then((own) => own.searchPast(context, past, query, limit, PATIENCE_MS)),
  ]);
  const answer = earlier
    ? {
        ...found,
        ...blend(found.results, earlier.hits, query, limit, areNamed || corpora.length === 0),
        knowledge_bases: [...found.knowledge_bases, ...earlier.conditions],
      }
    : found;
  if (!context.isLooking && answer !== NO_ANSWER) tally(context, answer);
  return answer;
}
