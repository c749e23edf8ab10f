// What a change to some definitions bears on: their users, and the tests that reach them.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { type Definition, fullName } from "../../../core/syntax/model.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Target } from "./codebase.ts";
import { targetsIn, wordOf } from "./definitions.ts";
import { differencesOf, isOwnUnit } from "./differences.ts";
import { type Graph, isImport, isInTest, type Use, userOf } from "./graph.ts";
import { type Defined, definedOf, type Used, usedOf } from "./places.ts";
import { dependents, type Step, stepsFrom } from "./walks.ts";

export interface Reached {
  path: string;
  line: number;
  /** From what the test names down to the changed definition. */
  through: string[];
  by_name: boolean;
}

export interface Impact {
  changed: (Defined & { change: "added" | "changed" })[];
  /** With the uses that are left of each. */
  removed: { name: string; path: string; uses: Used[] }[];
  /** One use for each definition that depends on a changed one directly. */
  dependents: (Used & { of: string })[];
  /** One way for each file, the nearest first. */
  tests: Reached[];
  totals: { changed: number; dependents: number; tests: number };
  /** The walk stopped before its end, so there may be more. */
  partial: boolean;
}

/** Those that no definition accounts for any more. */
function usesLeft(graph: Graph, path: string, { name, owner }: Definition): Use[] {
  const word = wordOf(name);
  const paths = graph.code.holding(word).filter((one) => parserFor(one)?.family === parserFor(path)?.family);
  return [...graph.sources(paths, word)].flatMap((file) =>
    file.references.to(word).flatMap((reference) => {
      const { targets, isByName } = graph.resolver.resolve(file, reference);
      const isPlausible = !owner || file.code.includes(owner) || reference.isCall;
      return isByName && targets.length === 0 && isPlausible ? { file, reference, isByName } : [];
    }),
  );
}

function reachOf(graph: Graph, targets: Target[], limit: number): Omit<Impact, "changed" | "removed"> {
  const own = new Set(targets.map(({ definition }) => definition));
  const direct = new Map<unknown, Step>();
  const tests = new Map<string, Step>();
  const keep = <Key>(steps: Map<Key, Step>, key: Key, step: Step): void => {
    if (!steps.has(key) || (steps.get(key)?.isByName && !step.isByName)) steps.set(key, step);
  };
  // Two guesses in a row would reach most of a project.
  const walk = dependents(graph, targets, ({ use, next }) => !(use.isByName && next?.isByName));
  let found = walk.next();
  for (; !found.done; found = walk.next()) {
    const step = found.value;
    const user = userOf(step.use.reference);
    if (isImport(step.use)) continue;
    if (isInTest(step.use)) keep(tests, step.use.file.path, step);
    else if (!step.next && !(user && own.has(user))) keep(direct, user ?? step.use.file, step);
  }
  const surestFirst = (steps: Map<unknown, Step>): Step[] =>
    [...steps.values()].sort((a, b) => Number(a.isByName) - Number(b.isByName)).slice(0, limit);
  return {
    dependents: surestFirst(direct).map(({ use, used }) => ({ ...usedOf(use), of: fullName(used.definition) })),
    tests: surestFirst(tests).map((step) => ({
      path: step.use.file.path,
      line: step.use.reference.line,
      through: stepsFrom(step).map(({ used }) => fullName(used.definition)),
      by_name: step.isByName,
    })),
    totals: { changed: targets.length, dependents: direct.size, tests: tests.size },
    partial: !found.value || graph.unread.size > 0,
  };
}

export function impactOf(graph: Graph, changes: FileChange[], limit: number): Impact {
  const { changed, removed } = differencesOf(graph, changes);
  for (const { definition } of removed) graph.resolver.topLevel.wasDefined.add(wordOf(definition.name));
  const left = removed.map(({ path, definition }) => ({
    name: fullName(definition),
    path,
    uses: usesLeft(graph, path, definition).slice(0, limit).map(usedOf),
  }));
  return {
    changed: changed.slice(0, limit).map((one) => ({ ...definedOf(one), change: one.isNew ? "added" : "changed" })),
    removed: left.sort((a, b) => b.uses.length - a.uses.length).slice(0, limit),
    ...reachOf(graph, changed, limit),
  };
}

/** As if all that these files define were to change. */
export function impactOfFiles(graph: Graph, paths: string[], limit: number): Impact {
  const all = [...graph.sources(paths.filter(parserFor))].flatMap(targetsIn);
  const targets = all.filter(({ definition }) => isOwnUnit(definition) && definition.kind !== "field");
  // Should the budget run out, what other files can use matters most.
  targets.sort((a, b) => Number(b.definition.isExported) - Number(a.definition.isExported));
  return { changed: [], removed: [], ...reachOf(graph, targets, limit) };
}
