import type { Target } from "./codebase.ts";
import { type Graph, isImport, isInTest, type Use } from "./graph.ts";
import { type Defined, definedOf, lineAt, type Used, usedOf } from "./places.ts";

export interface AboutName {
  kind: "name";
  /** The likeliest first. The uses and calls are the first one's. */
  definitions: (Defined & { text: string })[];
  /** The use that was asked about is matched by name alone. */
  by_name: boolean;
  uses: Used[];
  calls: (Defined & { by_name: boolean })[];
  totals: { definitions: number; uses: number; calls: number };
}

/** A line for each, and an import only where it is all that its file has. */
function worthShowing(uses: Use[]): Use[] {
  const inUse = new Set(uses.flatMap((use) => (isImport(use) ? [] : use.file)));
  const rank = (use: Use): number => 2 * Number(use.isByName) + Number(isInTest(use));
  const kept = uses.filter((use) => !(isImport(use) && inUse.has(use.file))).sort((a, b) => rank(a) - rank(b));
  const lines = Map.groupBy(kept, ({ file, reference }) => `${file.path}:${reference.line}`);
  return [...lines.values()].map(([first]) => first as Use);
}

export function aboutName(graph: Graph, targets: Target[], isByName: boolean, limit: number): AboutName {
  const [first] = targets as [Target];
  const uses = worthShowing(graph.usesOf(first));
  const calls = graph.callsOf(first);
  return {
    kind: "name",
    definitions: targets
      .slice(0, Math.ceil(limit / 4))
      .map((one) => ({ ...definedOf(one), text: lineAt(one.file, one.definition.line) })),
    by_name: isByName,
    uses: uses.slice(0, limit).map(usedOf),
    calls: calls.slice(0, limit).map(({ target, isByName: by_name }) => ({ ...definedOf(target), by_name })),
    totals: { definitions: targets.length, uses: uses.length, calls: calls.length },
  };
}
