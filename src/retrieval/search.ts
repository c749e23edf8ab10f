import { type Calibration, scoreOf, TEXT_ONLY } from "./calibration.ts";
import type { Embedder } from "./embedder.ts";
import { clipped, type Hit, type SearchOptions } from "./query.ts";
import type { TextIndex } from "./text-index.ts";
import { TextQuery } from "./text-query.ts";

export interface Ranking {
  /** Best first, one for each owner. */
  hits: Hit[];
  calibration: Calibration;
  passages: number;
}

const QUERY_CHARACTER_LIMIT = 12_000;

function bestPerOwner(hits: Hit[]): Hit[] {
  const best = new Map<number, Hit>();
  for (const hit of hits.toSorted((a, b) => b.score - a.score || b.owner - a.owner)) {
    if (!best.has(hit.owner)) best.set(hit.owner, hit);
  }
  return [...best.values()];
}

export async function search(
  index: TextIndex,
  embedder: Embedder | undefined,
  rawText: string,
  options: SearchOptions,
): Promise<Ranking> {
  const text = clipped(rawText, QUERY_CHARACTER_LIMIT);
  const passages = index.size();
  const words = new TextQuery(text, index, passages);
  const matches = words.candidates(options.depth, options.thorough ? 20_000 : 1_000, options.withArchived);

  if (embedder) {
    const { fusedHits } = await import("./fusion.ts");
    const hits = await fusedHits({ text, words, matches }, index, embedder, options);
    if (hits) return { hits: bestPerOwner(hits), calibration: embedder.model.profile.calibration, passages };
  }
  const hits = index.passages(matches).map((passage): Hit => {
    const compared = words.compare(passage);
    return { ...compared, owner: passage.owner, score: scoreOf(compared.signals, TEXT_ONLY) };
  });
  return { hits: bestPerOwner(hits), calibration: TEXT_ONLY, passages };
}
