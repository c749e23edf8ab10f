/** Finds the line that an offset is on. */
export class Lines {
  private starts: number[] | undefined;

  constructor(private readonly text: string) {}

  /** From 1. */
  numberAt(offset: number): number {
    this.starts ??= [0, ...this.text.matchAll(/\n|\r(?!\n)/g).map(({ index }) => index + 1)];
    let [low, high] = [0, this.starts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] as number) <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** The offsets at which that line starts and the next one does. */
  spanAt(offset: number): [start: number, end: number] {
    const number = this.numberAt(offset);
    return [this.starts?.[number - 1] ?? 0, this.starts?.[number] ?? this.text.length];
  }
}
