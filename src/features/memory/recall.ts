import type { Context } from "../../core/operation/context.ts";
import { Backlog } from "../../core/retrieval/backlog.ts";
import type { Hit, SearchOptions } from "../../core/retrieval/query.ts";
import { prepareSearch, type Ranking } from "../../core/retrieval/search.ts";
import type { Summary } from "./record.ts";
import { latestOf } from "./supersession.ts";
import { MemoryView } from "./view.ts";

/** Taken off the log-odds of a match with a memory that is no longer live. */
export const SUPERSEDED_DISCOUNT = 3;

/** Passages of shared files that are embedded before the search that finds them new. More wait for the service. */
const JUST_PULLED = 8;

export interface Recalled extends Hit {
  memory: Summary;
}

/** Demotes what is no longer live, and puts each replacement ahead of what it replaced. */
function withReplacements(view: MemoryView, found: Recalled[]): Recalled[] {
  const ranked = found
    .flatMap((hit) => {
      if (hit.memory.state === "live") return hit;
      const demoted = { ...hit, score: hit.score - SUPERSEDED_DISCOUNT };
      const latest = latestOf(view, hit.memory);
      return latest.state === "live" ? [{ ...demoted, memory: latest }, demoted] : demoted;
    })
    .sort((a, b) => b.score - a.score);
  return ranked.filter((hit, at) => ranked.findIndex(({ memory }) => memory.id === hit.memory.id) === at);
}

export type Recollection = Omit<Ranking, "hits"> & { found: Recalled[]; view: MemoryView };

export const liveAmong = ({ found }: Recollection): Recalled[] => found.filter(({ memory }) => memory.state === "live");

/** The memories that match, best first. */
export async function recall(context: Context, text: string, options: SearchOptions): Promise<Recollection> {
  const view = new MemoryView(context);
  const { store } = view;
  if (view.team.hasChanged) {
    if (context.embedder) await new Backlog(store.db).embed(context.embedder, JUST_PULLED);
    (await import("./anchors/table.ts")).settleAnchors(view);
  }
  const search = await prepareSearch(store.index, context.embedder, text, options);
  return store.read(() => {
    const { hits, ...ranking } = search();
    const memories = view.summaries(hits.map(({ owner }) => owner));
    const found = hits.flatMap((hit) => {
      const memory = memories.get(hit.owner);
      // The index does not know that this branch has deleted a shared memory.
      return memory && (options.withArchived || memory.state !== "retired") ? { ...hit, memory } : [];
    });
    return { ...ranking, found: withReplacements(view, found), view };
  });
}
