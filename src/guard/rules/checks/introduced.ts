import type { Change, Fault } from "../model.ts";

export interface Spot {
  /** Tells this one from others, wherever it moves to in the file. */
  key: string;
  line?: number;
  detail: string;
}

const CONTEXT = 24;

/** A match with a little of its line, so that an edit further along a paragraph does not make it new. */
export const keyOf = (line: string, start: number, end: number): string =>
  line
    .slice(Math.max(0, start - 4 * CONTEXT), start)
    .replace(/\s+/g, "")
    .slice(-CONTEXT) +
  line.slice(start, end) +
  line
    .slice(end, end + 4 * CONTEXT)
    .replace(/\s+/g, "")
    .slice(0, CONTEXT);

export const excerpt = (text: string): string =>
  `\`${text.length > 100 ? `${text.slice(0, 100)}…` : text}\``.replace(/\s+/g, " ");

/** What `find` sees in each file that it did not see there before. The old text is read only if need be. */
export function introduced<Found extends Spot>(
  changes: Change[],
  find: (text: string, path: string) => Found[],
): (Found & Fault)[] {
  return changes.flatMap((change) => {
    const { path } = change;
    const after = change.after();
    const found = after === undefined ? [] : find(after, path);
    const before = found.length > 0 ? change.before() : undefined;
    const old = Map.groupBy(before === undefined ? [] : find(before, path), ({ key }) => key);
    return found.filter(({ key }) => !old.get(key)?.pop()).map((spot) => ({ ...spot, path }));
  });
}
