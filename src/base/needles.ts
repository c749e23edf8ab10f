// Compiling a regular expression costs far more than looking for a piece of text, so most are ruled out that way.

/** A text can match only if, in small letters, it holds all the pieces of one of these lists. */
export type Needles = string[][];

export const ALWAYS: Needles = [[]];

export function mayMatch(needles: Needles, lowerText: string): boolean {
  return needles.some((pieces) => pieces.every((piece) => lowerText.includes(piece)));
}
