import { rate, TEXT_ONLY } from "./calibration.ts";
import type { Embedder, Embedding } from "./embedder.ts";
import type { ReadyModel } from "./model-files.ts";
import { clipped, type Hit, MODEL_CHARACTER_LIMIT, type Query, type SearchOptions } from "./query.ts";
import { routineAxis } from "./routineness.ts";
import { fewPerOwner, spread } from "./spread.ts";
import type { TextIndex } from "./text-index.ts";
import { type Candidate, vectorIndexOf } from "./vector-index.ts";
import { cosine, dot } from "./vector-math.ts";
import { VectorQuery } from "./vector-query.ts";

/** A candidate this far behind the best is never worth a push, and scoring it is a large part of the cost. */
const SHORTLIST_MARGIN = 0.35;
const SHORTLIST_TEXT_WEIGHT = 0.3;

/**
 * Shortlists the candidates of both indexes on cosine plus BM25, then scores the shortlist on every signal.
 * Undefined when the model finds nothing to read in the query.
 */
function fusedHits(
  query: Query,
  { embedding, routineness }: { embedding: Embedding; routineness: number },
  index: TextIndex,
  model: ReadyModel,
  { depth, withArchived, thorough }: SearchOptions,
): Hit[] | undefined {
  const { profile } = model;
  const vectors = vectorIndexOf(index, model);
  const meaning = new VectorQuery(embedding, routineness, vectors);
  if (meaning.isEmpty) return undefined;

  const load = (ids: number[]): Candidate[] => vectors.candidates(ids);
  const nearest = spread(2 * depth, (limit) => vectors.nearest(meaning.whole, limit, withArchived), load);
  const proposed = new Map([...spread(depth, query.matches, load), ...nearest].map((passage) => [passage.id, passage]));
  const candidates = [...proposed.values()].map((passage) => {
    const { vector } = passage;
    // A passage that is not embedded yet keeps its place on the shortlist.
    const closeness = vector ? meaning.closeness(vector.whole) : 1;
    return { owner: passage.owner, vector, closeness, ...query.words.compare(passage) };
  });
  const textScale = SHORTLIST_TEXT_WEIGHT / (Math.max(0, ...candidates.map(({ signals }) => signals.bm25)) + 0.2);
  const ranked = candidates
    .filter(({ closeness, overlap }) => overlap > 0 || closeness >= profile.unrelatedBelow)
    .map((candidate) => ({ ...candidate, fused: candidate.closeness + textScale * candidate.signals.bm25 }))
    .sort((a, b) => b.fused - a.fused);
  const floor = thorough ? 0 : (ranked.find(({ vector }) => vector)?.fused ?? 0) - SHORTLIST_MARGIN;
  const shortlist = fewPerOwner(ranked)
    .slice(0, depth)
    .filter(({ fused }) => fused >= floor)
    .map((candidate) => ({
      ...candidate,
      seen: candidate.vector && meaning.signals(candidate.owner, candidate.vector),
    }));

  // Crowding only reorders: taken from its mean, it leaves the scores' level alone.
  const crowdings = shortlist.flatMap(({ seen }) => seen?.crowding ?? []);
  const meanCrowding = crowdings.reduce((sum, value) => sum + value, 0) / crowdings.length;
  const unread = (profile.unreadable && query.text.match(profile.unreadable)?.join("").length) || 0;

  return shortlist.map(({ owner, vector, overlap, holdsAll, signals: textSignals, seen }): Hit => {
    const byWords = rate(textSignals, TEXT_ONLY);
    if (!vector || !seen) return { owner, overlap, holdsAll, signals: textSignals, ...byWords };
    const signals = { ...textSignals, ...seen, crowding: seen.crowding - meanCrowding };
    // Words in a script that the model cannot read speak through the text's rating alone.
    const ratings = [rate(signals, profile.calibration), ...(unread > 0 && overlap > 0 ? [byWords] : [])];
    return {
      owner,
      overlap,
      holdsAll,
      signals,
      score: Math.max(...ratings.map(({ score }) => score)),
      confidence: Math.max(...ratings.map(({ confidence }) => confidence)),
      cosine: unread < query.text.length / 4 ? cosine(meaning.whole, vector.whole) : undefined,
    };
  });
}

export async function prepareFusion(
  index: TextIndex,
  embedder: Embedder,
  text: string,
  options: SearchOptions,
): Promise<(query: Query) => Hit[] | undefined> {
  const embedding = await embedder.query(clipped(text, MODEL_CHARACTER_LIMIT));
  const routineness = dot(embedding.whole, await routineAxis(embedder));
  return (query) => fusedHits(query, { embedding, routineness }, index, embedder.model, options);
}
