import type { Context } from "../operation/context.ts";
import type { Hit, SearchOptions } from "../retrieval/query.ts";
import { prepareSearch, type Ranking } from "../retrieval/search.ts";
import type { Summary } from "./record.ts";
import { type MemoryStore, openMemory } from "./store.ts";
import { latestOf } from "./supersession.ts";

/** Taken off the log-odds of a match with a memory that is no longer live. */
export const SUPERSEDED_DISCOUNT = 3;

export interface Recalled extends Hit {
  memory: Summary;
}

/** Demotes what is no longer live, and puts each replacement ahead of what it replaced. */
function withReplacements(store: MemoryStore, found: Recalled[]): Recalled[] {
  const ranked = found
    .flatMap((hit) => {
      if (hit.memory.state === "live") return hit;
      const demoted = { ...hit, score: hit.score - SUPERSEDED_DISCOUNT };
      const latest = latestOf(store, hit.memory);
      return latest.state === "live" ? [{ ...demoted, memory: latest }, demoted] : demoted;
    })
    .sort((a, b) => b.score - a.score);
  return ranked.filter((hit, at) => ranked.findIndex(({ memory }) => memory.id === hit.memory.id) === at);
}

/** The memories that match, best first. */
export async function recall(
  context: Context,
  text: string,
  options: SearchOptions,
): Promise<Omit<Ranking, "hits"> & { found: Recalled[] }> {
  const store = context.resources.use(openMemory);
  const search = await prepareSearch(store.index, context.embedder, text, options);
  return store.read(() => {
    const { hits, ...ranking } = search();
    const memories = store.summaries(hits.map(({ owner }) => owner));
    const found = hits.flatMap((hit) => {
      const memory = memories.get(hit.owner);
      return memory ? { ...hit, memory } : [];
    });
    return { ...ranking, found: withReplacements(store, found) };
  });
}
