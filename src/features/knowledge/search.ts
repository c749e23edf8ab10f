import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { snapshot } from "../../core/store/database.ts";
import { openTallies } from "../../core/store/tallies.ts";
import type { Corpus } from "./corpora.ts";
import { freshen, type Standing, watchesOf } from "./freshness.ts";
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
): Promise<{ results: Result[]; sawChange: boolean; standings: Standing[]; hasModel: boolean }> {
  const standings = await freshen(context, index, corpora, patienceMs);
  const views = standings.flatMap((standing) => {
    const { id, report } = standing.view.progress();
    return standing.root && id ? { id, report, standing: { ...standing, root: standing.root } } : [];
  });
  const embedder = index.note("model") === context.embedder?.model.id ? context.embedder : undefined;
  const rank = await prepareRanking(index, embedder, query, views, limit);
  const byView = new Map(views.map(({ id, standing }) => [id, standing]));
  const found = snapshot(index.db, () => resultsOf(index, context.project, byView, rank(), limit));
  return { ...found, standings, hasModel: embedder !== undefined };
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
    if (found.sawChange && found.standings.every(({ remaining }) => remaining === 0)) {
      // A change that sent no event, or came a moment ago.
      for (const { view } of found.standings) watchesOf(context)?.end(view.lockPath);
      found = await attempt(context, index, corpora, query, limit, PATIENCE_MS / 4);
    }
    const { results, standings, hasModel } = found;
    if (!context.isLooking) tally(context, corpora, results);
    return { results, knowledge_bases: standings.map(conditionOf), ranked_by: hasModel ? "text and meaning" : "text" };
  });
}
