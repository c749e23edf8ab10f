import type { Haystack, Literals } from "./literals.ts";

const SLOTS = 1 << 15;

/** Of the last three characters. */
const rolled = (hash: number, code: number): number => ((hash << 5) ^ (code & 31)) & (SLOTS - 1);

/** Finds many pieces in one pass over a text, which pays when there are many texts. */
export class LiteralFinder {
  private readonly isTaken = new Uint8Array(SLOTS);
  private readonly bySlot = new Map<number, string[]>();

  constructor(all: Literals[]) {
    for (const piece of new Set(all.flat(2))) {
      if (piece.length < 3) continue;
      const slot = [0, 1, 2].reduce((hash, at) => rolled(hash, piece.charCodeAt(at)), 0);
      this.isTaken[slot] = 1;
      this.bySlot.getOrInsert(slot, []).push(piece);
    }
  }

  findIn(lowerText: string): Haystack {
    const { isTaken, bySlot } = this;
    const found = new Set<string>();
    for (let at = 0, hash = 0; at < lowerText.length; at++) {
      hash = rolled(hash, lowerText.charCodeAt(at));
      if (isTaken[hash] === 0) continue;
      for (const piece of bySlot.get(hash) ?? []) if (lowerText.startsWith(piece, at - 2)) found.add(piece);
    }
    return { includes: (piece) => (piece.length < 3 ? lowerText.includes(piece) : found.has(piece)) };
  }
}
