import { fullName } from "../../../core/syntax/model.ts";
import type { Target } from "./codebase.ts";
import { targetsIn } from "./definitions.ts";
import { type Graph, isImport, type Use } from "./graph.ts";
import { lineAt, type Used, usedOf } from "./places.ts";
import type { Subject } from "./subjects.ts";
import { wayOfImports, wayOfUses } from "./walks.ts";

export interface Way {
  kind: "way";
  from: string;
  to: string;
  /** Null where none was found. */
  by: "uses" | "imports" | null;
  steps: (Used & { to: string })[];
}

function wayByUses(graph: Graph, from: Subject, to: Subject): Way["steps"] | undefined {
  const isStart = (use: Use): boolean =>
    from.targets.length === 0
      ? from.paths.includes(use.file.path) && !isImport(use)
      : from.targets.some(
          ({ file, definition: { start, end } }) =>
            file === use.file && start <= use.reference.at && use.reference.at < end,
        );
  const whole = (): Target[] => [...graph.sources(to.paths)].flatMap(targetsIn);
  const steps = wayOfUses(graph, isStart, to.targets.length > 0 ? to.targets : whole());
  return steps?.map(({ use, used }) => ({ ...usedOf(use), to: fullName(used.definition) }));
}

const wayByImports = (graph: Graph, from: Subject, to: Subject): Way["steps"] | undefined =>
  wayOfImports(graph, from.paths, to.paths)?.map(({ file, line, imported }) => ({
    path: file.path,
    line,
    in: null,
    text: lineAt(file, line),
    by_name: false,
    to: imported,
  }));

/** Names are joined by uses if they can be, and files by imports. Either may lead to the other. */
export function wayBetween(graph: Graph, one: Subject, other: Subject): Way {
  const kinds =
    one.targets.length + other.targets.length > 0 ? (["uses", "imports"] as const) : (["imports", "uses"] as const);
  for (const by of kinds) {
    for (const [from, to] of [
      [one, other],
      [other, one],
    ] as const) {
      graph.renewBudget();
      const steps = (by === "uses" ? wayByUses : wayByImports)(graph, from, to);
      if (steps) return { kind: "way", from: from.name, to: to.name, by, steps };
    }
  }
  return { kind: "way", from: one.name, to: other.name, by: null, steps: [] };
}
