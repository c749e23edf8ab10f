import { Failure } from "../../../core/base/failure.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { Definition } from "../../../core/syntax/model.ts";
import { folderOf } from "../../../core/worktree/listing.ts";
import { languageOf } from "../formats/kinds.ts";
import { shapeOutline } from "../formats/line-shapes.ts";
import { nearestFirst } from "./codebase.ts";
import type { Graph } from "./graph.ts";
import { type Defined, definedOf } from "./places.ts";

export interface AboutFile {
  kind: "file";
  path: string;
  /** False where the outline comes from the shapes of lines, which give no kind or end. */
  parsed: boolean;
  outline: (Pick<Defined, "name" | "line"> & Partial<Defined> & { depth: number })[];
  imports: string[];
  imported_by: string[];
  totals: { imports: number; imported_by: number };
}

function importersOf(graph: Graph, path: string): string[] {
  const [, folder = "", stem = ""] = /(?:([^/]+)\/)?([^/.]+)[^/]*$/.exec(path) ?? [];
  const isFolder = path.endsWith(".go") || /^(?:index|__init__|mod|lib)$/.test(stem);
  const words = isFolder ? [folder === "src" || !folder ? "" : folder, stem] : [stem];
  const isAlike = (one: string): boolean => one !== path && parserFor(one)?.family === parserFor(path)?.family;
  const paths = new Set([...words.flatMap((word) => graph.code.holding(word)), ...graph.code.inFolder(folderOf(path))]);
  return graph
    .sources(nearestFirst([...paths].filter(isAlike), path))
    .flatMap((file) => (graph.resolver.modules.importedBy(file).has(path) ? [file.path] : []))
    .toArray();
}

function byLineShapes(graph: Graph, path: string): AboutFile {
  const text = languageOf(path) && graph.code.text(path);
  if (text === undefined)
    throw new Failure("not_source", `${path} is not source code, or is secret, a link or over 4 MB.`);
  const lines = shapeOutline(mask(text).split("\n")).definitions ?? [];
  const outline = [...lines].map(([at, names]) => ({ name: names.at(-1) as string, line: at + 1, depth: 0 }));
  graph.code.unparsed.delete(path);
  return {
    kind: "file",
    path,
    parsed: false,
    outline,
    imports: [],
    imported_by: [],
    totals: { imports: 0, imported_by: 0 },
  };
}

export function aboutFile(graph: Graph, path: string, limit: number): AboutFile {
  const file = graph.code.source(path);
  if (!file) return byLineShapes(graph, path);
  const depthOf = ({ parent }: Definition): number => (parent ? 1 + depthOf(parent) : 0);
  const outline = file.definitions
    .filter(({ isLocal }) => !isLocal)
    .map((definition) => ({ ...definedOf({ file, definition }), path: undefined, depth: depthOf(definition) }));
  // Go imports a folder.
  const imported = [...graph.resolver.modules.importedBy(file)].map((one) =>
    one.endsWith(".go") ? `${folderOf(one) || "."}/` : one,
  );
  const [imports, importers] = [[...new Set(imported)], importersOf(graph, path)];
  const totals = { imports: imports.length, imported_by: importers.length };
  return {
    kind: "file",
    path,
    parsed: true,
    outline,
    imports: imports.slice(0, limit),
    imported_by: importers.slice(0, limit),
    totals,
  };
}
