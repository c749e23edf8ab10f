import type { Rating, Signals } from "./calibration.ts";
import type { TextMatch, TextQuery } from "./text-query.ts";

export interface SearchOptions {
  /** How many passages are scored in full. */
  depth: number;
  withArchived: boolean;
  /** Reads more of a large text index, for a caller who asked and is waiting. */
  thorough: boolean;
}

export interface Hit extends TextMatch, Rating {
  owner: number;
  signals: Signals;
  /** Only where the model can read the query. */
  cosine?: number;
}

/** The query as both sides see it. */
export interface Query {
  text: string;
  words: TextQuery;
  /** The ids of the passages that the text index proposes, best first. */
  matches(limit: number): number[];
}

export const QUERY_CHARACTER_LIMIT = 12_000;
export const MODEL_CHARACTER_LIMIT = 3_000;

export function clipped(text: string, limit: number): string {
  return text.length <= limit ? text : `${text.slice(0, limit / 2)}\n${text.slice(-limit / 2)}`.toWellFormed();
}
