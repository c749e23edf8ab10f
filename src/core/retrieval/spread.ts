const PER_OWNER = 2;
/** The most neighbours that sqlite-vec returns. */
const DEEPEST = 4096;

/** Keeps each owner's first few, so that one long document cannot fill a list. */
export function fewPerOwner<T extends { owner: number }>(ranked: T[]): T[] {
  const taken = new Map<number, number>();
  return ranked.filter(({ owner }) => {
    taken.set(owner, (taken.get(owner) ?? 0) + 1);
    return (taken.get(owner) ?? 0) <= PER_OWNER;
  });
}

/** The best passages by `rank`, looking deeper when long documents have taken most of the places. */
export function spread<T extends { id: number; owner: number }>(
  count: number,
  rank: (limit: number) => number[],
  load: (ids: number[]) => T[],
): T[] {
  for (let limit = count; ; limit = Math.min(DEEPEST, limit * 6)) {
    const ids = rank(limit);
    const byId = new Map(load(ids).map((passage) => [passage.id, passage]));
    const kept = fewPerOwner(ids.flatMap((id) => byId.get(id) ?? []));
    if (kept.length >= 0.75 * count || ids.length < limit || limit === DEEPEST) return kept.slice(0, count);
  }
}
