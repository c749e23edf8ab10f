import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { snapshot } from "../../core/store/database.ts";
import { openTallies } from "../../core/store/tallies.ts";
import type { Corpus } from "./corpora.ts";
import { type CorpusState, freshen, watchesOf } from "./freshness.ts";
import { type KnowledgeIndex, withIndex } from "./knowledge-index.ts";
import { prepareRanking } from "./ranking/rank.ts";
import { type Result, resultsOf } from "./results.ts";
import { type Condition, conditionOf, TALLY_KIND } from "./status.ts";

/** Within the time that a caller gives the service. */
const PATIENCE_MS = 2000;

export interface Answer {
  results: Result[];
  knowledge_bases: Condition[];
  ranked_by: "text" | "text and meaning";
}

async function attempt(
  context: Context,
  index: KnowledgeIndex,
  corpora: Corpus[],
  query: string,
  limit: number,
  patienceMs: number,
): Promise<{ results: Result[]; sawChange: boolean; states: CorpusState[]; hasModel: boolean }> {
  const states = await freshen(context, index, corpora, patienceMs);
  const views = states.flatMap((corpusState) => {
    const { id, report } = corpusState.view.progress();
    return corpusState.root && id ? { id, report, corpusState: { ...corpusState, root: corpusState.root } } : [];
  });
  const embedder = index.note("model") === context.embedder?.model.id ? context.embedder : undefined;
  const rank = await prepareRanking(index, embedder, query, views, limit);
  const byView = new Map(views.map(({ id, corpusState }) => [id, corpusState]));
  const found = snapshot(index.db, () => resultsOf(index, context.project, byView, rank(), limit));
  return { ...found, states, hasModel: embedder !== undefined };
}

function tally({ project, resources }: Context, corpora: Corpus[], results: Result[]): void {
  const entries = corpora.map(({ name }): [string, Record<string, number>] => {
    const own = results.filter((result) => result.knowledge_base === name);
    const results_stale = own.filter(({ stale }) => stale).length;
    return [
      name,
      { searches: 1, searches_empty: Number(own.length === 0), results_returned: own.length, results_stale },
    ];
  });
  bestEffort(project, "knowledge counts", () => resources.use(openTallies).add(TALLY_KIND, entries));
}

export function search(context: Context, corpora: Corpus[], query: string, limit: number): Promise<Answer> {
  return withIndex(context, async (index) => {
    let found = await attempt(context, index, corpora, query, limit, PATIENCE_MS);
    if (found.sawChange && found.states.every(({ remaining }) => remaining === 0)) {
      // A change that sent no event, or came a moment ago.
      for (const { view } of found.states) watchesOf(context)?.end(view.lockPath);
      found = await attempt(context, index, corpora, query, limit, PATIENCE_MS / 4);
    }
    const { results, states, hasModel } = found;
    if (!context.isLooking) tally(context, corpora, results);
    return { results, knowledge_bases: states.map(conditionOf), ranked_by: hasModel ? "text and meaning" : "text" };
  });
}
