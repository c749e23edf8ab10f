import { hamming, signBits } from "./vector-math.ts";

const SAMPLE_LIMIT = 256;

/** An even sample of a store's titles. One that lies in a crowd of others is near to many queries by chance. */
export class Crowd {
  private readonly sample = new Map<number, Int32Array>();
  private stride = 1;

  add(owner: number, title: Int8Array): void {
    if (owner % this.stride === 0) this.sample.set(owner, signBits(title));
    if (this.sample.size <= SAMPLE_LIMIT) return;
    this.stride *= 2;
    for (const kept of this.sample.keys()) if (kept % this.stride !== 0) this.sample.delete(kept);
  }

  /** How alike a title is to the twelfth of the others that are most like it. */
  around(owner: number, title: Int8Array): number {
    const bits = signBits(title);
    const distances: number[] = [];
    for (const [other, otherBits] of this.sample) if (other !== owner) distances.push(hamming(bits, otherBits));
    const closest = Int32Array.from(distances)
      .sort()
      .subarray(0, Math.ceil(distances.length / 12));
    const likeness = closest.reduce((sum, distance) => sum + 1 - (2 * distance) / title.length, 0);
    // A small store says little about crowds.
    return (likeness / (closest.length || 1)) * Math.min(1, distances.length / 100);
  }
}
