import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { Node } from "./standing.ts";

export const NODE = { width: 188, height: 74 };

/** From what must end first. A plan ends after its subtasks. */
export interface Link {
  from: string;
  to: string;
  isPart: boolean;
}

export interface Drawing {
  width: number;
  height: number;
  /** Top left corners, column by column. */
  places: Map<string, Point>;
  lines: (Link & { path: string })[];
}

/** In a fixed order, so that the drawing holds still while it has the same tasks. */
export function linksAmong(tasks: Node[]): Link[] {
  const ids = new Set(tasks.map(({ id }) => id));
  return tasks
    .toSorted((a, b) => a.id.localeCompare(b.id))
    .flatMap(({ id, depends_on, parent }) => [
      ...depends_on.map((needed) => ({ from: needed, to: id, isPart: false })),
      ...(parent ? [{ from: id, to: parent, isPart: true }] : []),
    ])
    .filter(({ from, to }) => ids.has(from) && ids.has(to));
}

/** Level at each point, so that it leaves and meets a box squarely. */
const curveThrough = (points: Point[]): string =>
  points
    .map(({ x, y }, at) => {
      const last = points[at - 1];
      return last ? `C${(last.x + x) / 2} ${last.y} ${(last.x + x) / 2} ${y} ${x} ${y}` : `M${x} ${y}`;
    })
    .join("");

export function draw(links: Link[]): Drawing {
  // Ids are prefixed, since the library keeps nodes in plain objects, where `constructor` is taken.
  const keyOf = (id: string): string => `:${id}`;
  // Laid out backwards, since that ranker then puts all that waits for nothing, and so the work under way, in the first column.
  const graph = new Graph().setGraph({ rankdir: "RL", ranker: "longest-path", nodesep: 14, edgesep: 10, ranksep: 46 });
  const ids = [...new Set(links.flatMap(({ from, to }) => [from, to]))];
  for (const id of ids) graph.setNode(keyOf(id), { ...NODE });
  for (const { from, to } of links) graph.setEdge(keyOf(to), keyOf(from), {});
  if (ids.length > 0) layout(graph);

  const centreOf = (id: string): Point => graph.node(keyOf(id));
  const lines = links.map((link) => {
    const [start, end] = [centreOf(link.from), centreOf(link.to)];
    const columns = new Set(ids.map((id) => centreOf(id).x));
    // Where it passes a column of boxes, it keeps to the lane that was left for it.
    const lanes = (graph.edge(keyOf(link.to), keyOf(link.from)).points as Point[])
      .slice(1, -1)
      .reverse()
      .filter(({ x }) => columns.has(x))
      .flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * NODE.width) / 2, y })));
    const points = [{ x: start.x + NODE.width / 2, y: start.y }, ...lanes, { x: end.x - NODE.width / 2 - 5, y: end.y }];
    return { ...link, path: curveThrough(points) };
  });
  const places = ids
    .map((id): [string, Point] => [id, { x: centreOf(id).x - NODE.width / 2, y: centreOf(id).y - NODE.height / 2 }])
    .sort(([, a], [, b]) => a.x - b.x || a.y - b.y);
  const { width = 0, height = 0 } = graph.graph();
  return { width, height, places: new Map(places), lines };
}
