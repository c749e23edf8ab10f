export { ageOf, counted, listed } from "../../../../core/base/words.ts";

export const grouped = (number: number): string => number.toLocaleString("en");

export const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}

/** A session's id is long, and its start tells it from the others. */
export const shortActor = (actor: string): string => actor.replace(/([\da-f]{8})[\da-f-]{8,}/g, "$1");

/** Every text holds an absent query. */
export const holds = (text: string, query = ""): boolean => text.toLowerCase().includes(query.toLowerCase());
