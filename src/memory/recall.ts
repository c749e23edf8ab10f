import type { Context } from "../operation/context.ts";
import type { Hit, SearchOptions } from "../retrieval/query.ts";
import { type Ranking, search } from "../retrieval/search.ts";
import type { Memory } from "./record.ts";
import { openMemory } from "./store.ts";
import { latestOf } from "./supersession.ts";

/** Taken off the log-odds of a match with a memory that is no longer live. */
export const SUPERSEDED_DISCOUNT = 3;

export interface Recalled extends Hit {
  memory: Memory;
}

/** The memories that match, as they stand, best first. */
export async function matching(
  context: Context,
  text: string,
  options: SearchOptions,
): Promise<Omit<Ranking, "hits"> & { found: Recalled[] }> {
  const store = context.resources.use(openMemory);
  const run = (): Promise<Ranking> => search(store.index, context.embedder, text, options);
  const { hits, ...ranking } = await run().catch((error) => {
    store.repairIndex(error);
    return run();
  });
  const found = hits.flatMap((hit) => {
    const memory = store.byOwner(hit.owner);
    return memory ? { ...hit, memory } : [];
  });
  return { ...ranking, found };
}

/** Demotes what is no longer live, and puts each replacement ahead of what it replaced. */
export function withReplacements(context: Context, found: Recalled[]): Recalled[] {
  const store = context.resources.use(openMemory);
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
