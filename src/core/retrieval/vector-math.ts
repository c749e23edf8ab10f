// Changing a stored form here needs a new INDEX_FORMAT in text-index.ts.

export function dot(a: Float32Array, b: Float32Array | Int8Array): number {
  let sum = 0;
  for (let at = 0; at < a.length; at++) sum += (a[at] as number) * (b[at] as number);
  return sum;
}

/** The direction of the vectors' sum, at unit length. */
export function pooled(vectors: Float32Array[], dimensions: number): Float32Array {
  const sum = new Float32Array(dimensions);
  for (const vector of vectors) {
    for (let at = 0; at < dimensions; at++) sum[at] = (sum[at] as number) + (vector[at] as number);
  }
  const length = Math.sqrt(dot(sum, sum)) || 1;
  for (let at = 0; at < dimensions; at++) sum[at] = (sum[at] as number) / length;
  return sum;
}

/** Spreads six standard deviations of a unit vector's components over a byte. */
const byteScale = (dimensions: number): number => 20 * Math.sqrt(dimensions);

export function toBytes(unit: Float32Array): Int8Array {
  const scale = byteScale(unit.length);
  return Int8Array.from(unit, (value) => Math.max(-127, Math.min(127, Math.round(value * scale))));
}

/** A copy, which is quicker than asking a small array for its buffer. */
export const asInt8 = (blob: Uint8Array): Int8Array => new Int8Array(blob);

export function cosine(unit: Float32Array, stored: Int8Array): number {
  return dot(unit, stored) / byteScale(unit.length);
}

export function signBits(vector: Float32Array | Int8Array): Int32Array {
  const bits = new Int32Array(vector.length / 32);
  for (let at = 0; at < vector.length; at++) {
    bits[at >> 5] = (bits[at >> 5] as number) | (Number((vector[at] as number) > 0) << at);
  }
  return bits;
}

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** How many of `bits` differ from as many in `others`, starting at the word `offset`. */
export function hamming(bits: Int32Array, others: Int32Array, offset = 0): number {
  let distance = 0;
  for (let at = 0; at < bits.length; at++)
    distance += countBits((bits[at] as number) ^ (others[offset + at] as number));
  return distance;
}
