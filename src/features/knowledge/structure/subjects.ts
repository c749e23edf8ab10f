// From what a question names to a file or to definitions.
import { relative, resolve } from "node:path";
import { Failure, usageFailure } from "../../../core/base/failure.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { Definition } from "../../../core/syntax/model.ts";
import { isTest, languageOf } from "../formats/kinds.ts";
import type { Codebase, Target } from "./codebase.ts";
import { definedIn, mayDefine, standingOf, wordOf } from "./definitions.ts";
import type { Graph } from "./graph.ts";
import type { Resolution } from "./resolving/resolver.ts";

/** A file has no targets. */
export interface Subject extends Resolution {
  name: string;
  paths: string[];
}

/** Lines and columns count from 1, and are 0 where they were not given. */
interface Place {
  path: string;
  line: number;
  column: number;
}

/** The name, then its owners from the innermost. */
const partsOf = (name: string): [string, ...string[]] =>
  name
    .replace(/\(\)$/, "")
    .split(/\.|::|->|\\|(?<=\w)#/)
    .reverse() as [string];

const noSuchFile = (path: string): Failure =>
  new Failure("not_found", `${path} is no file of this project, or git ignores it.`);

/** From the shell's folder, from the root, or by its last parts if only one file ends so. */
function pathNamed(code: Codebase, given: string, { project: { root }, surface }: Context): string | undefined {
  const bases = surface === "cli" ? [process.cwd(), root] : [root];
  const exact = bases.map((base) => relative(root, resolve(base, given))).find((path) => code.paths.has(path));
  if (exact && (languageOf(exact) || /[./]/.test(given))) return exact;
  const alike = languageOf(given) ? code.endingIn(given) : [];
  if (alike.length > 1) throw usageFailure(`Several files are named ${given}: ${listed(alike, 5)}.`);
  if (alike.length === 0 && given.includes("/")) throw noSuchFile(given);
  return alike[0];
}

function mostUsedFirst(graph: Graph, targets: Target[], name: string): Target[] {
  if (targets.length < 2) return targets;
  const uses = new Map<Definition, number>();
  const word = wordOf(name);
  for (const file of graph.sources(graph.code.holding(word), word)) {
    for (const reference of file.references.to(word)) {
      const [meant] = graph.resolver.resolve(file, reference).targets;
      if (meant) uses.set(meant.definition, (uses.get(meant.definition) ?? 0) + 1);
    }
  }
  const scoreOf = (target: Target): number =>
    Math.log1p(uses.get(target.definition) ?? 0) +
    2 * standingOf(target) +
    Number(target.definition.name === name) +
    2 * Number(!target.definition.owner) -
    Number(target.definition.kind === "field") -
    2 * Number(isTest(target.file.path) || /(?:^|\/)(?:vendor|third_party|_?examples?)\//.test(target.file.path));
  return targets.toSorted((a, b) => scoreOf(b) - scoreOf(a));
}

/** The definitions of `name` or `Owner.name`, the likeliest first. A module's name serves as an owner. */
export function definitionsNamed(graph: Graph, query: string): Target[] {
  const [name, owner] = partsOf(query);
  const [word, { code }] = [wordOf(name), graph];
  if (!word) return [];
  const owners = new Set(owner ? code.holding(owner) : []);
  const isModule = (path: string): boolean => path.split(/[/.]/).includes(owner ?? "");
  const paths = code
    .holding(word)
    .filter((path) => !owner || owners.has(path) || isModule(path))
    .sort((a, b) => Number(isTest(a)) - Number(isTest(b)));
  const all = [...graph.sources(mayDefine(code, paths, word))].flatMap((file) => definedIn(file, name));
  if (!owner) return mostUsedFirst(graph, all, name);
  const members = all.filter(({ definition }) => definition.owner === owner);
  const ofModule = all.filter(({ file, definition }) => !definition.owner && isModule(file.path));
  return mostUsedFirst(graph, members.length > 0 ? members : ofModule, name);
}

/** What a name means where it stands nearest to a place. With no line, the file's own definition comes first. */
export function meaningAt(graph: Graph, name: string, { path, line, column }: Place): Resolution {
  const file = graph.code.source(path);
  const [last, owner] = partsOf(name);
  const own = definedIn(file, last).filter(({ definition }) => !owner || definition.owner === owner);
  if (own.length > 0 && line === 0) return { targets: mostUsedFirst(graph, own, last), isByName: false };
  const mentions = [
    ...own.map((target) => ({ line: target.definition.line, at: target.definition.nameAt, target })),
    ...(file?.references.to(wordOf(last)) ?? []),
  ];
  if (!file || mentions.length === 0) throw new Failure("not_found", `The code of ${path} does not name ${name}.`);
  const across = (at: number): number => (column ? Math.abs(at - file.code.lastIndexOf("\n", at) - column) : 0);
  const distanceOf = (one: { line: number; at: number }): number =>
    Math.abs(one.line - line) * file.code.length + across(one.at);
  const least = mentions.reduce((distance, one) => Math.min(distance, distanceOf(one)), Infinity);
  const meanings = mentions
    .filter((one) => distanceOf(one) === least && !("target" in one && one.target.definition.isUse))
    .map((one) => ("target" in one ? { targets: [one.target], isByName: false } : graph.resolver.resolve(file, one)))
    .filter(({ targets }) => targets.length > 0);
  return meanings.find(({ isByName }) => !isByName) ?? meanings[0] ?? { targets: [], isByName: false };
}

function meaningOfName(graph: Graph, name: string): Resolution {
  const targets = definitionsNamed(graph, name);
  if (targets.length > 0) return { targets, isByName: false };
  const unread = [...graph.code.unparsed, ...graph.unread];
  const caveat = unread.length > 0 ? `, though ${listed(unread)} could not be read` : "";
  throw new Failure("not_found", `No source file defines ${name}${caveat}. Check its spelling, or search for it.`);
}

function meaningOfUse(graph: Graph, context: Context, name: string, at: string): Resolution {
  const [, file = "", line = 0, column = 0] = /^(.*?)(?::(\d+)(?::(\d+)|-\d+)?)?$/.exec(at) ?? [];
  const path = pathNamed(graph.code, file, context);
  if (!path) throw noSuchFile(file);
  const meaning = meaningAt(graph, name, { path, line: Number(line), column: Number(column) });
  if (meaning.targets.length > 0) return meaning;
  throw new Failure("not_found", `At ${at}, ${name} is a local variable, or is defined outside this project.`);
}

export function subjectOf(graph: Graph, context: Context, name: string, at?: string): Subject {
  const path = at ? undefined : pathNamed(graph.code, name, context);
  if (path) return { name: path, paths: [path], targets: [], isByName: false };
  const meaning = at ? meaningOfUse(graph, context, name, at) : meaningOfName(graph, name);
  return { name, paths: meaning.targets.map(({ file }) => file.path), ...meaning };
}
