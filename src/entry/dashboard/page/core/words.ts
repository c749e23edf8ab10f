export { ageOf, counted, holds, listed } from "../../../../core/base/words.ts";
export { shortActor, spellingsOf } from "../../../../core/operation/actors.ts";

export const grouped = (number: number): string => number.toLocaleString("en");

export const capitalised = (text: string): string => text.replace(/^./, (first) => first.toUpperCase());

export const sentenceOf = (clause: string): string => `${capitalised(clause)}.`;

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  return `${Math.floor(ms / 60_000)} min ${Math.floor((ms % 60_000) / 1000)} s`;
}
