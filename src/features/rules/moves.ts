import { readFileSync } from "node:fs";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { TEXT_LIMIT } from "../../core/worktree/texts.ts";

/** Past this many pairs, only a move without an edit is found. */
const PAIR_LIMIT = 2500;

function digestOf(path: string | undefined): bigint | number | undefined {
  try {
    return path && Bun.file(path).size <= TEXT_LIMIT ? Bun.hash(readFileSync(path)) : undefined;
  } catch {
    return undefined;
  }
}

function linesOf(read: () => string | undefined): Set<string> {
  try {
    return new Set(read()?.split("\n").filter(Boolean));
  } catch {
    return new Set();
  }
}

/** A file with the bytes of one that is gone was moved, and so was a new one with half of its lines. */
export function pairMoves(changes: ObservedChange[], root: string): void {
  const written = changes.filter(({ stats }) => stats?.isFile());
  const gone = new Set(written.length > 0 ? changes.filter(({ exists }) => !exists) : []);
  const pair = (change: ObservedChange, source: ObservedChange | undefined): void => {
    if (source && gone.delete(source)) Object.assign(change, { from: source.path, before: source.before });
  };
  const byDigest = Map.groupBy(gone, (change) => digestOf(change.original()));
  for (const change of written) pair(change, byDigest.get(digestOf(`${root}/${change.path}`) ?? -1)?.shift());

  const fresh = written.filter(({ existed, from }) => !existed && !from);
  if (fresh.length === 0 || fresh.length * gone.size > PAIR_LIMIT) return;
  const sources = [...gone].map((source) => ({ source, lines: linesOf(source.before) }));
  for (const change of fresh) {
    const own = linesOf(change.after);
    const isLike = (lines: Set<string>): boolean => lines.size > 0 && 2 * lines.intersection(own).size >= lines.size;
    pair(change, sources.find(({ source, lines }) => gone.has(source) && isLike(lines))?.source);
  }
}
