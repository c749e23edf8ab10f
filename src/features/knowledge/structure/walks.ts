// Walks over the graph, breadth first, so that the first way found is a shortest one.
import type { Definition } from "../../../core/syntax/model.ts";
import type { Source, Target } from "./codebase.ts";
import { type Graph, type Use, userOf } from "./graph.ts";

const DEPTH_LIMIT = 12;
/** Bounds a walk through files that are parsed already. */
const STEPS_LIMIT = 2000;

/** A use of `used`, which leads on to where the walk began. */
export interface Step {
  use: Use;
  used: Target;
  next: Step | undefined;
  /** It or a later step is matched by name alone. */
  isByName: boolean;
}

export const stepsFrom = (step: Step | undefined): Step[] => (step ? [step, ...stepsFrom(step.next)] : []);

/** The uses of some definitions, then the uses of those that use them. Returns whether it came to the end. */
export function* dependents(graph: Graph, start: Target[], goesOn: (step: Step) => boolean): Generator<Step, boolean> {
  /** Whether each was reached by name alone, since a surer way to it is worth taking too. */
  const seen = new Map<Definition, boolean>(start.map(({ definition }) => [definition, false]));
  let level: { used: Target; next?: Step }[] = start.map((used) => ({ used }));
  for (let depth = 0; depth < DEPTH_LIMIT && level.length > 0; depth++) {
    const following: typeof level = [];
    for (const { used, next } of level) {
      if (used !== start[0] && (graph.isSpent || seen.size - start.length > STEPS_LIMIT)) return false;
      for (const use of graph.usesOf(used)) {
        const step = { use, used, next, isByName: use.isByName || (next?.isByName ?? false) };
        yield step;
        const user = userOf(use.reference);
        if (!user || !goesOn(step) || seen.get(user) === false || seen.get(user) === step.isByName) continue;
        seen.set(user, step.isByName);
        following.push({ used: { file: use.file, definition: user }, next: step });
      }
    }
    level = following.sort((a, b) => Number(a.next?.isByName) - Number(b.next?.isByName));
  }
  return level.length === 0;
}

/** From a use that `isStart` accepts down to one of the targets. A way that is sure is preferred to a shorter one. */
export function wayOfUses(graph: Graph, isStart: (use: Use) => boolean, targets: Target[]): Step[] | undefined {
  let guessed: Step | undefined;
  for (const step of dependents(graph, targets, ({ isByName }) => !(guessed && isByName))) {
    if (!isStart(step.use)) continue;
    if (!step.isByName) return stepsFrom(step);
    guessed ??= step;
  }
  return guessed && stepsFrom(guessed);
}

export interface ImportStep {
  file: Source;
  line: number;
  imported: string;
}

export function wayOfImports(graph: Graph, from: string[], to: string[]): ImportStep[] | undefined {
  const ways = new Map<string, ImportStep[]>(from.map((path) => [path, []]));
  for (const [path, way] of ways) {
    for (const file of graph.sources([path])) {
      for (const one of file.imports) {
        for (const imported of graph.resolver.modules.filesImported(file, one)) {
          const longer = [...way, { file, line: one.line, imported }];
          if (to.includes(imported)) return longer;
          if (!ways.has(imported)) ways.set(imported, longer);
        }
      }
    }
  }
  return undefined;
}
