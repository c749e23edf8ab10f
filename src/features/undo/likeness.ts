// How much of one version of a file lives on in another.

const BLOCK_BYTES = 256;
const EMPTY_BLOCK = Bun.hash.xxHash32(new Uint8Array(BLOCK_BYTES));

export type Counts = Map<string | number, number>;

function countsOf(pieces: Iterable<string | number>): Counts {
  const counts: Counts = new Map();
  for (const piece of pieces) counts.set(piece, (counts.get(piece) ?? 0) + 1);
  return counts;
}

/** They outlast a change of layout, quotes or order. */
export const wordsIn = (text = ""): Counts => countsOf(text.match(/[\p{L}\p{N}_]+/gu) ?? []);

const blocksIn = (bytes: Buffer): Counts =>
  countsOf(
    Array.from({ length: Math.ceil(bytes.length / BLOCK_BYTES) }, (_, at) =>
      Bun.hash.xxHash32(bytes.subarray(at * BLOCK_BYTES, (at + 1) * BLOCK_BYTES)),
    ),
  );

/** Of what `before` added to `base` or took from it, the share that `after` undoes. Undefined if that is nothing. */
export function shareLost(before: Counts, after: Counts, base: Counts = new Map()): number | undefined {
  let [own, lost] = [0, 0];
  for (const piece of new Set([...before.keys(), ...base.keys()])) {
    const count = before.get(piece) ?? 0;
    const added = count - (base.get(piece) ?? 0);
    own += Math.abs(added);
    lost += Math.min(Math.abs(added), Math.max(0, Math.sign(added) * (count - (after.get(piece) ?? 0))));
  }
  return own > 0 ? lost / own : undefined;
}

/** A database that fills its empty pages loses nothing. */
export const shareOfBlocksLost = (before: Buffer, after: Buffer): number =>
  shareLost(blocksIn(before), blocksIn(after).set(EMPTY_BLOCK, Number.POSITIVE_INFINITY)) ?? 0;

export const differOnlyInSpacing = (a: string, b: string): boolean => a.replace(/\s+/g, "") === b.replace(/\s+/g, "");
