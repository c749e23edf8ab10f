// Each stored token keeps two bits a dimension: a plane of signs, then a plane that marks large components.
// Signs find a query token's closest stored tokens quickly; both planes then measure those few.
import { countBits, dot, hamming, signBits } from "./vector-math.ts";

// The best four-level quantiser for a normal variable, in standard deviations.
const LARGE_FROM = 0.98;
const SMALL = 0.453;
const LARGE = 1.51;
const LEVELS = Float32Array.of(-SMALL, SMALL, -LARGE, LARGE);
// Further than any token. Its offset is 0, so a passage of one or two tokens counts its first again.
const NONE = 0x3fff0000;

export function packTokens(vectors: Float32Array[], dimensions: number): Int32Array {
  const words = dimensions / 32;
  const packed = new Int32Array(vectors.length * 2 * words);
  const excess = new Float32Array(dimensions);
  for (const [index, vector] of vectors.entries()) {
    const cut = LARGE_FROM * Math.sqrt(dot(vector, vector) / dimensions);
    for (let at = 0; at < dimensions; at++) excess[at] = Math.abs(vector[at] as number) - cut;
    packed.set(signBits(vector), index * 2 * words);
    packed.set(signBits(excess), (index * 2 + 1) * words);
  }
  return packed;
}

function cosineAt(unit: Float32Array, packed: Int32Array, offset: number): number {
  const words = unit.length / 32;
  let sum = 0;
  let large = 0;
  for (let word = 0; word < words; word++) {
    const sign = packed[offset + word] as number;
    const size = packed[offset + words + word] as number;
    large += countBits(size);
    for (let bit = 0; bit < 32; bit++) {
      sum += (unit[word * 32 + bit] as number) * (LEVELS[((sign >>> bit) & 1) | (((size >>> bit) & 1) << 1)] as number);
    }
  }
  return sum / Math.sqrt(large * LARGE * LARGE + (unit.length - large) * SMALL * SMALL);
}

/** How well a passage holds a query token: mostly its closest token's cosine, partly the next two's. */
export function matchToken(unit: Float32Array, signs: Int32Array, packed: Int32Array): number {
  if (packed.length === 0) return 0;
  // Each is a distance in the high half and an offset in the low, so that one comparison orders both.
  let first = hamming(signs, packed) << 16;
  let second = NONE;
  let third = NONE;
  for (let offset = 2 * signs.length; offset < packed.length; offset += 2 * signs.length) {
    const next = (hamming(signs, packed, offset) << 16) | offset;
    third = Math.min(third, Math.max(second, next));
    second = Math.min(second, Math.max(first, next));
    first = Math.min(first, next);
  }
  const a = cosineAt(unit, packed, first & 0xffff);
  const b = cosineAt(unit, packed, second & 0xffff);
  const c = cosineAt(unit, packed, third & 0xffff);
  return 0.2 * (a + b + c) + 0.5 * Math.max(a, b, c) - 0.1 * Math.min(a, b, c);
}
