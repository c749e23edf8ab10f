import { type HierarchyRectangularNode, hierarchy, treemap, treemapSquarify } from "d3-hierarchy";
import type { ReportedFile } from "../../../../features/evidence/index.ts";

export interface Piece {
  /** A folder's ends in a slash. */
  path: string;
  file?: ReportedFile;
  weight?: number;
  children?: Piece[];
}

export type Placed = HierarchyRectangularNode<Piece>;

export const HEADING = 22;

const MOST_FOLDERS = 16;
const DEEPEST = 12;
const WIDENING = 2;

/** As deep as leaves few enough folders to read. */
function byFolder(files: ReportedFile[], folder: string): Piece[] {
  const groupsAt = (depth: number): Map<string, ReportedFile[]> =>
    Map.groupBy(files, ({ path }) =>
      path
        .slice(folder.length)
        .split("/")
        .slice(0, -1)
        .slice(0, depth)
        .reduce((above, name) => `${above}${name}/`, folder),
    );
  let depth = 1;
  while (depth < DEEPEST && groupsAt(depth + 1).size <= MOST_FOLDERS) depth++;
  const groups = groupsAt(depth);
  // Room for its heading, and to be seen beside a folder of hundreds.
  const extra = Math.max(1, files.length / (2 * Math.max(groups.size, MOST_FOLDERS / 2)));
  return [...groups].map(([path, own]) => ({
    path,
    children: own.map((file) => ({ path: file.path, file, weight: 1 + extra / own.length })),
  }));
}

const hasRoomForHeading = ({ x0, x1, y0, y1 }: Placed): boolean => y1 - y0 > 2.2 * HEADING && x1 - x0 > 40;

export const hasHeading = (group: Placed): boolean => group.leaves().every(({ y0 }) => y0 - group.y0 > HEADING / 2);

/** The folders, each with its files. States move no tile. */
export function layOut(files: ReportedFile[], folder: string, width: number, height: number): Placed[] {
  const root = hierarchy<Piece>({ path: folder, children: byFolder(files, folder) })
    .sum(({ weight = 0 }) => weight)
    .sort((a, b) => (b.value ?? 0) - (a.value ?? 0) || a.data.path.localeCompare(b.data.path));
  const gap = files.length > 200 ? 1 : 3;
  const layout = treemap<Piece>()
    .size([width, height])
    // Wide tiles suit names.
    .tile((node, x0, y0, x1, y1) => {
      treemapSquarify.ratio(1)(node, x0 / WIDENING, y0, x1 / WIDENING, y1);
      for (const child of node.children ?? []) [child.x0, child.x1] = [child.x0 * WIDENING, child.x1 * WIDENING];
    })
    .paddingInner(({ depth }) => (depth === 0 ? 4 * gap : gap))
    .paddingTop((node) => (node.depth === 1 && hasRoomForHeading(node) ? HEADING : 0))
    .round(true);
  return layout(root).children ?? [];
}
