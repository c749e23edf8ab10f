import { relative, resolve } from "node:path";
import { Failure, usageFailure } from "../../../core/base/failure.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { worktreeOf } from "../../../core/operation/worktrees.ts";
import { forkPoint } from "../../../core/project/revisions.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { fullName } from "../../../core/syntax/model.ts";
import { folderOf } from "../../../core/worktree/listing.ts";
import { Tree } from "../../../core/worktree/tree.ts";
import { languageOf } from "../formats/kinds.ts";
import { shapeOutline } from "../formats/line-shapes.ts";
import { definedIn, wordOf } from "./by-name.ts";
import { Codebase, nearestFirst, type Target } from "./codebase.ts";
import { Graph, isImport, partsOf, type Use } from "./graph.ts";
import { type Impact, impactOf, isInTest } from "./impact.ts";
import { type Defined, definedOf, lineAt, type Used, usedOf } from "./places.ts";
import { wayOfImports, wayOfUses } from "./walks.ts";

export interface Question {
  of?: string;
  to?: string;
  at?: string;
  base?: string;
  limit: number;
}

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

export interface Way {
  kind: "way";
  from: string;
  to: string;
  /** Null where none was found. */
  by: "uses" | "imports" | null;
  steps: (Used & { to: string })[];
}

type Body = AboutName | AboutFile | Way | ({ kind: "diff" } & Impact);

/** `unread` files may hold more: the budget ran out, or they cannot be parsed. */
export type Answer = Body & { unread: number };

/** From the shell's folder, from the root, or by its last parts if only one file ends so. */
function pathNamed(code: Codebase, given: string, { project: { root }, surface }: Context): string | undefined {
  const bases = surface === "cli" ? [process.cwd(), root] : [root];
  const exact = bases.map((base) => relative(root, resolve(base, given))).find((path) => code.paths.has(path));
  if (exact && (languageOf(exact) || /[./]/.test(given))) return exact;
  const alike = languageOf(given) ? code.endingIn(given) : [];
  if (alike.length > 1) throw usageFailure(`Several files are named ${given}: ${listed(alike, 5)}.`);
  if (alike.length === 0 && given.includes("/"))
    throw new Failure("not_found", `${given} is no file of this project, or git ignores it.`);
  return alike[0];
}

function definitionsNamed(graph: Graph, name: string): Target[] {
  const targets = graph.named(name);
  if (targets.length > 0) return targets;
  const unread = graph.unread.size + graph.code.unparsed.size;
  const caveat = unread > 0 ? `, though ${listed([...graph.code.unparsed, ...graph.unread])} could not be read` : "";
  throw new Failure("not_found", `No source file defines ${name}${caveat}. Check its spelling, or search for it.`);
}

/** What a name means in a file, at the line that is nearest to the one given. */
export function meaningAt(
  graph: Graph,
  name: string,
  path: string,
  line: number,
): { targets: Target[]; isByName: boolean } {
  const file = graph.code.source(path);
  const [last, owner] = partsOf(name);
  const own = definedIn(file, last).filter(({ definition }) => !owner || definition.owner === owner);
  const distance = (at: number): number => Math.abs(at - line);
  const [defined] = own.toSorted((a, b) => distance(a.definition.line) - distance(b.definition.line));
  const uses = (file?.references.to(wordOf(last)) ?? []).sort((a, b) => distance(a.line) - distance(b.line));
  const nearest = uses.filter((one) => one.line === uses[0]?.line);
  if (defined && (line === 0 || !uses[0] || distance(defined.definition.line) <= distance(uses[0].line)))
    return { targets: [defined], isByName: false };
  if (!file || nearest.length === 0) throw new Failure("not_found", `The code of ${path} does not name ${name}.`);
  const meanings = nearest.map((use) => graph.resolver.resolve(file, use)).filter(({ targets }) => targets.length > 0);
  return meanings.find(({ isByName }) => !isByName) ?? meanings[0] ?? { targets: [], isByName: false };
}

/** A line for each, and an import only where it is all that its file has. */
function worthShowing(uses: Use[]): Use[] {
  const inUse = new Set(uses.flatMap((use) => (isImport(use) ? [] : use.file)));
  const rank = (use: Use): number => 2 * Number(use.isByName) + Number(isInTest(use));
  const kept = uses.filter((use) => !(isImport(use) && inUse.has(use.file))).sort((a, b) => rank(a) - rank(b));
  const lines = Map.groupBy(kept, ({ file, reference }) => `${file.path}:${reference.line}`);
  return [...lines.values()].map(([first]) => first as Use);
}

function aboutName(graph: Graph, targets: Target[], isByName: boolean, limit: number): AboutName {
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

function importersOf(graph: Graph, path: string): string[] {
  const [, folder = "", stem = ""] = /(?:([^/]+)\/)?([^/.]+)[^/]*$/.exec(path) ?? [];
  const isFolder = path.endsWith(".go") || /^(?:index|__init__|mod|lib)$/.test(stem);
  const words = isFolder ? [folder === "src" || !folder ? "" : folder, stem] : [stem];
  const isAlike = (one: string): boolean => one !== path && parserFor(one)?.family === parserFor(path)?.family;
  const paths = new Set([...words.flatMap((word) => graph.code.holding(word)), ...graph.code.inFolder(folderOf(path))]);
  return graph
    .sources(nearestFirst([...paths].filter(isAlike), path), "")
    .flatMap((file) => (graph.resolver.importedBy(file).includes(path) ? [file.path] : []))
    .toArray();
}

function aboutFile(graph: Graph, path: string, limit: number): AboutFile {
  const file = graph.code.source(path);
  if (!file) {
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
  const depthOf = ({ parent }: Target["definition"]): number => (parent ? 1 + depthOf(parent) : 0);
  const outline = file.definitions
    .filter(({ isLocal }) => !isLocal)
    .map((definition) => ({ ...definedOf({ file, definition }), path: undefined, depth: depthOf(definition) }));
  // Go imports a folder.
  const imported = graph.resolver
    .importedBy(file)
    .map((one) => (one.endsWith(".go") ? `${folderOf(one) || "."}/` : one));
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

interface End {
  name: string;
  paths: string[];
  /** None for a file. */
  targets: Target[];
}

function wayByUses(graph: Graph, from: End, to: End): Way["steps"] | undefined {
  const isStart = (use: Use): boolean =>
    from.targets.length === 0
      ? from.paths.includes(use.file.path) && !isImport(use)
      : from.targets.some(
          ({ file, definition: { start, end } }) =>
            file === use.file && start <= use.reference.at && use.reference.at < end,
        );
  const whole = (): Target[] =>
    [...graph.sources(to.paths, "")].flatMap((file) => file.definitions.map((definition) => ({ file, definition })));
  const steps = wayOfUses(graph, isStart, to.targets.length > 0 ? to.targets : whole());
  return steps?.map(({ use, used }) => ({ ...usedOf(use), to: fullName(used.definition) }));
}

const wayByImports = (graph: Graph, from: End, to: End): Way["steps"] | undefined =>
  wayOfImports(graph, from.paths, to.paths)?.map(({ file, line, imported }) => ({
    path: file.path,
    line,
    in: null,
    text: lineAt(file, line),
    by_name: false,
    to: imported,
  }));

/** Names are joined by uses if they can be, and files by imports. Either may lead to the other. */
function wayBetween(graph: Graph, one: End, other: End): Way {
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

async function bodyOf(graph: Graph, { of, to, at, base, limit }: Question, context: Context): Promise<Body> {
  const { code } = graph;
  if (of === undefined) {
    if (!context.project.commonDir) throw usageFailure("There is no diff outside git. Give a name or a path.");
    const tree = await Tree.of(worktreeOf(context), undefined, code.files);
    const changes = tree.changedSince({ head: base ? forkPoint(tree.root, base) : tree.head, dirty: {} });
    return { kind: "diff", ...impactOf(graph, changes, limit) };
  }
  const meaningOf = (name: string, place?: string): ReturnType<typeof meaningAt> => {
    if (!place) return { targets: definitionsNamed(graph, name), isByName: false };
    const [, file = "", line = 0] = /^(.*?)(?::(\d+)(?:[:-]\d+)?)?$/.exec(place) ?? [];
    const path = pathNamed(code, file, context);
    if (!path) throw new Failure("not_found", `${file} is no file of this project, or git ignores it.`);
    const meaning = meaningAt(graph, name, path, Number(line));
    if (meaning.targets.length > 0) return meaning;
    throw new Failure("not_found", `At ${place}, ${name} is a local variable, or is defined outside this project.`);
  };
  const endOf = (name: string, place?: string): End & { isByName?: boolean } => {
    const path = place ? undefined : pathNamed(code, name, context);
    if (path) return { name: path, paths: [path], targets: [] };
    const meaning = meaningOf(name, place);
    return { name, paths: meaning.targets.map(({ file }) => file.path), ...meaning };
  };
  const start = endOf(of, at);
  if (to !== undefined) return wayBetween(graph, start, endOf(to));
  if (start.targets.length === 0) return aboutFile(graph, start.name, limit);
  graph.renewBudget();
  return aboutName(graph, start.targets, start.isByName ?? false, limit);
}

export async function answer(question: Question, context: Context): Promise<Answer> {
  const { of, to, at, base } = question;
  if (of === undefined && (to ?? at) !== undefined) throw usageFailure("Give the name or the path to start from.");
  if (of !== undefined && base !== undefined) throw usageFailure("A base is for the diff, so give no name with it.");
  const graph = new Graph(await Codebase.of(context));
  const body = await bodyOf(graph, question, context);
  const unread = [...graph.unread].filter((path) => !graph.code.isParsed(path));
  return { ...body, unread: unread.length + graph.code.unparsed.size };
}
