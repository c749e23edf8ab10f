// Compiling a regular expression costs far more than looking for a piece of text, so most are ruled out that way.

/** A text can match only if, in small letters, it holds all the pieces of one of these lists. */
export type Literals = string[][];

/** A text, or what a `LiteralFinder` has found in one. */
export interface Haystack {
  includes(piece: string): boolean;
}

export const ALWAYS: Literals = [[]];

/** With plain loops, since a hook runs this hundreds of times before the engine has compiled anything. */
export function mayMatch(literals: Literals, lowerText: Haystack): boolean {
  for (let choice = 0; choice < literals.length; choice++) {
    const pieces = literals[choice] as string[];
    let held = 0;
    while (held < pieces.length && lowerText.includes(pieces[held] as string)) held++;
    if (held === pieces.length) return true;
  }
  return false;
}
