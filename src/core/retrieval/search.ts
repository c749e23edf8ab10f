import { type Calibration, rate, TEXT_ONLY } from "./calibration.ts";
import type { Embedder } from "./embedder.ts";
import { clipped, type Hit, QUERY_CHARACTER_LIMIT, type Query, type SearchOptions } from "./query.ts";
import { spread } from "./spread.ts";
import { archiveScope, type TextIndex } from "./text-index.ts";
import { TextQuery } from "./text-query.ts";

export interface Ranking {
  /** Best first, one for each owner. */
  hits: Hit[];
  calibration: Calibration;
  passages: number;
}

export const PARTIAL_MATCH_DISCOUNT = 4;

/** A passage that holds every term, as happens with keywords and identifiers, beats one that is merely alike. */
function favouringFullMatches(hits: Hit[]): Hit[] {
  if (!hits.some((hit) => hit.holdsAll)) return hits;
  return hits.map((hit) => (hit.holdsAll ? hit : { ...hit, score: hit.score - PARTIAL_MATCH_DISCOUNT }));
}

function bestPerOwner(hits: Hit[]): Hit[] {
  const best = new Map<number, Hit>();
  for (const hit of favouringFullMatches(hits).toSorted((a, b) => b.score - a.score || b.owner - a.owner)) {
    if (!best.has(hit.owner)) best.set(hit.owner, hit);
  }
  return [...best.values()];
}

function textHits({ words, matches }: Query, index: TextIndex, depth: number): Hit[] {
  return spread(depth, matches, (ids) => index.passages(ids)).map((passage) => {
    const compared = words.compare(passage);
    return { ...compared, owner: passage.owner, ...rate(compared.signals, TEXT_ONLY) };
  });
}

/** Embeds the query, and returns the rest of the search. Run that in a read transaction, to see one state. */
export async function prepareSearch(
  index: TextIndex,
  embedder: Embedder | undefined,
  rawText: string,
  options: SearchOptions,
): Promise<() => Ranking> {
  const text = clipped(rawText, QUERY_CHARACTER_LIMIT);
  const fuse = embedder && (await (await import("./fusion.ts")).prepareFusion(index, embedder, text, options));
  return () => {
    const passages = index.size();
    const words = new TextQuery(text, index, passages);
    const matches = (limit: number): number[] =>
      words.candidates(limit, options.thorough ? 20_000 : 1_000, archiveScope(options.withArchived));
    const fused = fuse?.({ text, words, matches });
    const calibration = (fused && embedder?.model.profile.calibration) || TEXT_ONLY;
    return {
      hits: bestPerOwner(fused ?? textHits({ text, words, matches }, index, options.depth)),
      calibration,
      passages,
    };
  };
}
