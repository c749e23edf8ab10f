const DEPTH_LIMIT = 24;

/** Keeps answers by their question. One that leads back to itself, or too deep, has no answer. */
export class Memo {
  private readonly known = new Map<string, unknown>();
  private depth = 0;

  of<Result>(key: string, work: () => Result | undefined): Result | undefined {
    if (this.known.has(key) || this.depth > DEPTH_LIMIT) return this.known.get(key) as Result | undefined;
    this.known.set(key, undefined);
    this.depth++;
    const result = work();
    this.depth--;
    this.known.set(key, result);
    return result;
  }
}
