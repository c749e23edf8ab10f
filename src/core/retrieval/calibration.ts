import type { TextSignals } from "./text-query.ts";
import type { ModelSignals } from "./vector-query.ts";

export type Signals = TextSignals & Partial<ModelSignals>;

/** Turns signals into the log-odds that a passage is what the query needs, as against nothing being so. */
export interface Calibration {
  weights: Partial<Record<keyof Signals, number>> & { bias: number };
  /** The score that the best hit needs before anything is shown unasked. */
  firstLine: number;
  /** The probability that each further hit needs. */
  furtherLine: number;
}

export const TEXT_ONLY: Calibration = {
  weights: { bias: -6.49, bm25: 7.53, wordPairs: 1.26, queryTerms: -0.33 },
  firstLine: -1.6,
  furtherLine: 0.05,
};

export function scoreOf(signals: Signals, { weights }: Calibration): number {
  let score = weights.bias;
  for (const name of Object.keys(signals) as (keyof Signals)[]) score += (weights[name] ?? 0) * (signals[name] ?? 0);
  return score;
}

/** The more passages there are, the better the best chance match is. A project's first few have almost none. */
function allowanceForChance(passages: number): number {
  return 0.25 * Math.log(Math.max(1, passages / 130)) + 0.9 * Math.log(Math.min(1, passages / 20));
}

/** The scores needed to be put in front of someone who did not ask: by the best hit, and then by each further one. */
export function cutsFor(
  hits: { score: number }[],
  calibration: Calibration,
  passages: number,
): { first: number; further: number } {
  // Words alone match by chance in a store of any size.
  const allowance =
    calibration === TEXT_ONLY ? Math.max(0, allowanceForChance(passages)) : allowanceForChance(passages);
  const total = hits.reduce((sum, hit) => sum + Math.exp(hit.score), 1);
  // Hits about as good as the best are shown too, however many split the probability.
  const further = Math.min(Math.log(total * calibration.furtherLine), (hits[0]?.score ?? 0) - 0.5);
  return { first: calibration.firstLine + allowance, further };
}

/** Of hits sorted best first, those that pass the cuts. */
export function worthShowing<T extends { score: number }>(hits: T[], calibration: Calibration, passages: number): T[] {
  const { first, further } = cutsFor(hits, calibration, passages);
  return hits[0] && hits[0].score >= first ? hits.filter((hit) => hit.score >= further) : [];
}
