import type { FileChange } from "./change.ts";

export interface Fault {
  path?: string;
  line?: number;
  detail: string;
}

export interface Spot {
  /** Tells this one from others, wherever it moves to in the file. */
  key: string;
  /** By which it is still known when its line is reformatted or added to. */
  like?: { match: string; around: string };
  line?: number;
  detail: string;
}

const CONTEXT = 60;
const PAIR_LIMIT = 250_000;

/** A match with a little of its line, so that an edit further along a paragraph does not make it new. */
export function spotIn(line: string, start: number, end: number): Pick<Spot, "key" | "like"> {
  const match = line.slice(start, end);
  const [left, right] = [line.slice(Math.max(0, start - CONTEXT), start), line.slice(end, end + CONTEXT)];
  return { key: (left + match + right).replace(/\s+/g, ""), like: { match, around: `${left} ${right}` } };
}

const wordsOf = ({ like }: Spot): Set<string> => new Set(like?.around.match(/[\p{L}\p{N}_]+/gu));

/** Takes out each spot that an old one, which is gone, has become: nearly all the words around one are around the other. */
function withoutReshaped<Found extends Spot>(fresh: Found[], gone: Spot[]): Found[] {
  const left = new Map((fresh.length * gone.length <= PAIR_LIMIT ? gone : []).map((spot) => [spot, wordsOf(spot)]));
  return fresh.filter((spot) => {
    const words = wordsOf(spot);
    for (const [old, oldWords] of spot.like ? left : []) {
      const isSame =
        old.like?.match === spot.like?.match &&
        words.intersection(oldWords).size >= 0.75 * Math.min(words.size, oldWords.size);
      if (isSame) return !left.delete(old);
    }
    return true;
  });
}

export const excerpt = (text: string): string =>
  `\`${text.length > 100 ? `${text.slice(0, 100)}…` : text}\``.replace(/\s+/g, " ");

/** What `find` sees in each file that it did not see there before. The old text is read only if need be. */
export function introduced<Found extends Spot>(
  changes: FileChange[],
  find: (text: string, path: string) => Found[],
): (Found & Fault)[] {
  return changes.flatMap((change) => {
    const { path } = change;
    const after = change.after();
    const found = after === undefined ? [] : find(after, path);
    const before = found.length > 0 ? change.before() : undefined;
    const old = Map.groupBy(before === undefined ? [] : find(before, path), ({ key }) => key);
    const fresh = found.filter(({ key }) => !old.get(key)?.pop());
    return withoutReshaped(fresh, [...old.values()].flat()).map((spot) => ({ ...spot, path }));
  });
}
