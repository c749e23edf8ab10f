// What a change to some definitions bears on: their users, and the tests that reach them.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { type Definition, fullName } from "../../../core/syntax/model.ts";
import { definitionsOf } from "../../../core/syntax/parse.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import { isTest } from "../formats/kinds.ts";
import { wordOf } from "./by-name.ts";
import type { Target } from "./codebase.ts";
import { type Graph, isImport, type Use, userOf } from "./graph.ts";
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

/** Rust keeps its tests beside the code. */
export function isInTest({ file, reference }: Use): boolean {
  let above = reference.within;
  while (above && !(above.kind === "module" && /^tests?$/.test(above.name))) above = above.parent;
  return above !== undefined || isTest(file.path);
}

const isOwnUnit = ({ isLocal, kind }: Definition): boolean => !isLocal && kind !== "module" && kind !== "extension";

/** Each definition's text without its members', so that a changed method is no change to its class. */
function ownTexts(text: string, all: Definition[]): Map<Definition, string> {
  const units = all.filter(isOwnUnit);
  const members = Map.groupBy(units, ({ parent }) => parent);
  return new Map(
    units.map((unit) => {
      let [own, from] = [`${fullName(unit)} ${unit.isExported} `, unit.start];
      for (const { start, end, firstLine, line } of members.get(unit) ?? []) {
        const lines = text.slice(from, start).split("\n");
        own += lines.slice(0, Math.max(1, lines.length - 1 - (line - firstLine))).join("");
        from = Math.max(from, end);
      }
      const whole = own + text.slice(from, unit.end);
      return [unit, members.has(unit) ? whole.replace(/[\s;,]/g, "") : whole];
    }),
  );
}

function differences(graph: Graph, changes: FileChange[]) {
  const changed: (Target & { isNew: boolean })[] = [];
  const removed: { path: string; definition: Definition }[] = [];
  for (const { path, exists, existed, before } of changes) {
    if (!parserFor(path) || graph.code.isSecret(path)) continue;
    const [file] = exists ? graph.sources([path], "") : [];
    if (graph.isSpent && !file) graph.unread.add(path);
    if (!file && (graph.isSpent || (exists && graph.code.text(path)))) continue;
    const text = (existed && earlierText(before)) || "";
    graph.code.spent += text.length;
    const was = ownTexts(text, definitionsOf(path, text) ?? []);
    const now = ownTexts(file?.text ?? "", file?.definitions ?? []);
    const [oldNames, names] = [was, now].map((own) => new Set(own.keys().map(fullName))) as [Set<string>, Set<string>];
    const oldTexts = new Set(was.values());
    for (const [definition, own] of now) {
      if (file && !oldTexts.has(own)) changed.push({ file, definition, isNew: !oldNames.has(fullName(definition)) });
    }
    const isGone = (one: Definition | undefined): boolean =>
      one !== undefined && was.has(one) && !names.has(fullName(one));
    removed.push(
      ...was
        .keys()
        .flatMap((definition) => (isGone(definition) && !isGone(definition.parent) ? [{ path, definition }] : [])),
    );
  }
  return { changed, removed };
}

function earlierText(before: FileChange["before"]): string | undefined {
  try {
    return before();
  } catch {
    // Too large to read, so all that it now holds counts as new.
    return undefined;
  }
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

export function reachOf(graph: Graph, targets: Target[], limit: number): Omit<Impact, "changed" | "removed"> {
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
  const { changed, removed } = differences(graph, changes);
  for (const { definition } of removed) graph.resolver.wasDefined.add(wordOf(definition.name));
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
  const targets = [...graph.sources(paths.filter(parserFor), "")].flatMap((file) =>
    file.definitions
      .filter((one) => isOwnUnit(one) && one.kind !== "field")
      .map((definition) => ({ file, definition })),
  );
  return { changed: [], removed: [], ...reachOf(graph, targets, limit) };
}
