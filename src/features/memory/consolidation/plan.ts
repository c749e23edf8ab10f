// Code makes the groups, the same for the same store. The model only decides what to do with each.
import { dot, hamming } from "../../../core/retrieval/vector-math.ts";
import type { Point, Space } from "./points.ts";

const GROUP_LIMIT = 12;
const MUTUAL_NEIGHBOURS = 5;

export interface PlannedGroup {
  /** The long-term memory that the members are about. */
  anchor: string | null;
  members: string[];
  shard: { index: number; of: number };
}

/** The cosine, or 0 where sign bits alone show that it is far under the floor: by over four standard deviations. */
function closenessAbove(floor: number): (a: Point, b: Point) => number {
  const differing = Math.acos(floor) / Math.PI + 0.1;
  return (a, b) =>
    a.signs && b.signs && hamming(a.signs, b.signs) > differing * a.unit.length ? 0 : dot(a.unit, b.unit);
}

function closest(point: Point, among: Point[], floor: number, count: number): Point[] {
  const closeness = closenessAbove(floor);
  const near: [Point, number][] = [];
  for (const other of among) {
    const value = other === point ? 0 : closeness(point, other);
    if (value >= floor) near.push([other, value]);
  }
  return near
    .sort((a, b) => b[1] - a[1])
    .slice(0, count)
    .map(([other]) => other);
}

/** Sets in which every two are among each other's closest, filled oldest first. */
function cliquesOf(points: Point[], floor: number): Point[][] {
  const neighbours = new Map(points.map((point) => [point, closest(point, points, floor, MUTUAL_NEIGHBOURS)]));
  const areLinked = (a: Point, b: Point): boolean =>
    Boolean(neighbours.get(a)?.includes(b) && neighbours.get(b)?.includes(a));
  const order = new Map(points.map((point, at) => [point, at]));
  const free = new Set(points);
  return points.flatMap((first) => {
    if (!free.delete(first)) return [];
    const clique = [first];
    for (const next of neighbours.get(first)?.toSorted((a, b) => (order.get(a) ?? 0) - (order.get(b) ?? 0)) ?? []) {
      if (free.has(next) && clique.every((member) => areLinked(member, next))) clique.push(next);
    }
    for (const member of clique) free.delete(member);
    return [clique];
  });
}

/** Oldest first. */
export function planGroups({ points, relatedFrom }: Space): PlannedGroup[] {
  const journal = points.filter(({ isJournal }) => isJournal);
  const longTerm = points.filter(({ isJournal }) => !isJournal);
  const byAnchor = Map.groupBy(journal, (point) => closest(point, longTerm, relatedFrom, 1)[0]?.id ?? null);
  const order = new Map(journal.map((point, at) => [point, at]));
  return [...byAnchor]
    .flatMap(([anchor, members]) =>
      (anchor ? [members] : cliquesOf(members, relatedFrom)).map((own) => ({ anchor, own })),
    )
    .sort((a, b) => (order.get(a.own[0] as Point) ?? 0) - (order.get(b.own[0] as Point) ?? 0))
    .flatMap(({ anchor, own }) => {
      const of = Math.ceil(own.length / GROUP_LIMIT);
      return Array.from({ length: of }, (_, at) => ({
        anchor,
        members: own.slice(at * GROUP_LIMIT, (at + 1) * GROUP_LIMIT).map(({ id }) => id),
        shard: { index: at + 1, of },
      }));
    });
}

/** Further long-term memories that the members might belong in, as the store is now. */
export function candidatesFor(
  { points, relatedFrom }: Space,
  members: string[],
  anchor: string | undefined,
  count: number,
): string[] {
  const own = points.filter(({ id }) => members.includes(id));
  return points
    .filter(({ isJournal, id }) => !isJournal && id !== anchor)
    .map(({ id, unit }) => ({ id, value: Math.max(0, ...own.map((member) => dot(member.unit, unit))) }))
    .filter(({ value }) => value >= 0.7 * relatedFrom)
    .sort((a, b) => b.value - a.value)
    .slice(0, count)
    .map(({ id }) => id);
}
