import type { TextSignals } from "./text-query.ts";
import type { ModelSignals } from "./vector-query.ts";

export type Signals = TextSignals & Partial<ModelSignals>;

type Weights<Name extends string> = Partial<Record<Name, number>> & { bias: number };

export interface Calibration {
  /** Turn signals into a score: the log-odds that a passage is what the query needs, as against nothing being so. */
  weights: Weights<keyof Signals>;
  /** Turn the score and the signals into a confidence. */
  gate: Weights<keyof Signals | "score">;
  /** The score that chance seldom reaches, where the query is known to be about something. */
  firstLine: number;
  /** The probability that each further hit needs. */
  furtherLine: number;
}

/**
 * The score says which passage fits best, and common words help with that. But most prompts are just talk, and their common
 * words fit some passage too. The confidence says whether a prompt is about the passage at all, in log-odds from the cut.
 */
export interface Rating {
  score: number;
  confidence: number;
}

export const TEXT_ONLY: Calibration = {
  weights: { bias: -6.49, bm25: 7.53, wordPairs: 1.26, queryTerms: -0.33 },
  gate: {
    bias: -0.88,
    score: 0.61,
    specificBm25: 1.9,
    specificPairs: 0.79,
    knownMass: 3,
    plainWords: -1.4,
    queryLength: -7.56,
  },
  firstLine: -1.7,
  furtherLine: 0.05,
};

function weighed<Name extends string>(values: Partial<Record<Name, number>>, weights: Weights<Name>): number {
  let sum = weights.bias;
  for (const name of Object.keys(values) as Name[]) sum += (weights[name] ?? 0) * (values[name] ?? 0);
  return sum;
}

export function rate(signals: Signals, { weights, gate }: Calibration): Rating {
  const score = weighed(signals, weights);
  return { score, confidence: weighed(signals, gate) + (gate.score ?? 0) * score };
}

/** The size of the stores that calibrations are fitted on, so the size at which their cuts hold as they are. */
const FITTED_PASSAGES = 130;

/** The more passages there are, the better the best chance match is. It gains fastest while they still bring new words. */
export function allowanceForChance(passages: number): number {
  const growth = Math.log(Math.max(1, passages) / FITTED_PASSAGES);
  return growth * (growth < 0 ? 0.5 : 0.25);
}

/** The scores needed to be put in front of someone who did not ask: by the best hit, and then by each further one. */
export function cutsFor(
  hits: { score: number }[],
  calibration: Calibration,
  passages: number,
): { first: number; further: number } {
  // Scored by words alone, a passage matches by chance in a store of any size.
  const allowance =
    calibration === TEXT_ONLY ? Math.max(0, allowanceForChance(passages)) : allowanceForChance(passages);
  const total = hits.reduce((sum, hit) => sum + Math.exp(hit.score), 1);
  // Hits about as good as the best are shown too, however many split the probability.
  const further = Math.min(Math.log(total * calibration.furtherLine), (hits[0]?.score ?? 0) - 0.5);
  return { first: calibration.firstLine + allowance, further };
}

/** Of a prompt's hits, sorted best first: none unless the best has the confidence, and then those near enough to it. */
export function worthShowing<T extends Rating>(hits: T[], calibration: Calibration, passages: number): T[] {
  if (!hits[0] || hits[0].confidence < allowanceForChance(passages)) return [];
  const { further } = cutsFor(hits, calibration, passages);
  return hits.filter((hit) => hit.score >= further);
}

/** Few chance matches get this far. A small store lowers the cut, but makes no match surer. */
const SURE_FROM = 3;

export const isSure = ({ confidence }: Rating, passages: number): boolean =>
  confidence >= Math.max(0, allowanceForChance(passages)) + SURE_FROM;
