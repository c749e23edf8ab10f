const BASE = 0x01000193;

/** Words and signs. Brackets, quotes and separators are what a formatter changes. */
export const tokensIn = (text: string): string[] => text.match(/[\w\u0080-\uffff]+|[<>!+*%&|=/?^~-]/g) ?? [];

/** Some tokens in a row, without their text. */
export type Run = [hash: number, length: number];

/** A text as one row of tokens, in which a run is found however its lines are wrapped. */
export class Tokens {
  readonly byLine: string[][];
  /** Where each line starts, and last where the text ends. */
  readonly starts: number[] = [0];
  private readonly prefixes: number[] = [0];

  constructor(lines: string[]) {
    this.byLine = lines.map(tokensIn);
    let hash = 0;
    for (const line of this.byLine) {
      for (const token of line) {
        hash = (Math.imul(hash, BASE) + Bun.hash.xxHash32(token)) | 0;
        this.prefixes.push(hash);
      }
      this.starts.push(this.prefixes.length - 1);
    }
  }

  get length(): number {
    return this.prefixes.length - 1;
  }

  /** Cut short at either end of the text. */
  run(from = 0, to = this.length): Run {
    const [start, end] = [Math.max(0, from), Math.min(this.length, to)];
    return [this.hashAt(start, end - start, powerOf(end - start)), end - start];
  }

  placesOf([hash, length]: Run): number[] {
    const power = powerOf(length);
    const places: number[] = [];
    for (let at = 0; at + length <= this.length; at++) if (this.hashAt(at, length, power) === hash) places.push(at);
    return places;
  }

  lineAt(place: number): number {
    return this.starts.findIndex((start) => start > place) - 1;
  }

  private hashAt(from: number, length: number, power: number): number {
    return ((this.prefixes[from + length] as number) - Math.imul(this.prefixes[from] as number, power)) | 0;
  }
}

function powerOf(exponent: number): number {
  if (exponent <= 0) return 1;
  const half = powerOf(Math.floor(exponent / 2));
  return Math.imul(Math.imul(half, half), exponent % 2 ? BASE : 1);
}
