// How often each term stands in a whole file: the terms' hashes in order, then their counts.

const hashOf = (term: string): number => Bun.hash.xxHash32(term);

export function countTerms(terms: string[]): Map<string, number> {
  const byTerm = new Map<string, number>();
  for (const term of terms) byTerm.set(term, (byTerm.get(term) ?? 0) + 1);
  return byTerm;
}

export function packCounts(byTerm: Map<string, number>): Uint32Array {
  const counts = new Map([...byTerm].map(([term, count]) => [hashOf(term), count]));
  const hashes = Uint32Array.from(counts.keys()).sort();
  const packed = new Uint32Array(2 * hashes.length);
  packed.set(hashes);
  for (const [at, hash] of hashes.entries()) packed[hashes.length + at] = counts.get(hash) ?? 0;
  return packed;
}

/** A function that gives these terms' counts, in their order, from any packed file. */
export function counterOf(terms: string[]): (blob: Uint8Array) => number[] {
  const hashes = terms.map(hashOf);
  return (blob) => {
    const packed = new Uint32Array(blob.buffer, blob.byteOffset, blob.length / 4);
    const size = packed.length / 2;
    return hashes.map((hash) => {
      let low = 0;
      for (let high = size; low < high; ) {
        const middle = (low + high) >> 1;
        if ((packed[middle] as number) < hash) low = middle + 1;
        else high = middle;
      }
      return low < size && packed[low] === hash ? (packed[size + low] as number) : 0;
    });
  };
}
