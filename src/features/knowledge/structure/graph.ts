// The edges between definitions, worked out from the files that hold a name.
import { isAmong } from "../../../core/shell/table.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { type Definition, isRoutine, type Reference } from "../../../core/syntax/model.ts";
import { folderOf } from "../../../core/worktree/listing.ts";
import { isTest } from "../formats/kinds.ts";
import { type Codebase, nearestFirst, type Source, type Target } from "./codebase.ts";
import { renamedExports, wordOf } from "./definitions.ts";
import { Resolver } from "./resolving/resolver.ts";

/** The characters that one answer may parse, which takes a few seconds. */
const BUDGET = 4_000_000;

export interface Use {
  file: Source;
  reference: Reference;
  isByName: boolean;
}

export const isImport = ({ file, reference: { at } }: Use): boolean =>
  file.imports.some(({ start, end }) => start <= at && at < end);

/** Rust keeps its tests beside the code. */
export function isInTest({ file, reference }: Use): boolean {
  let above = reference.within;
  while (above && !(above.kind === "module" && /^tests?$/.test(above.name))) above = above.parent;
  return above !== undefined || isTest(file.path);
}

const isSame = (a: Target, b: Target): boolean => a.definition === b.definition;

/** The function, type or top-level value that a use belongs to. */
export function userOf({ within }: Reference): Definition | undefined {
  let user = within;
  while (user && (user.isLocal || user.kind === "field")) user = user.parent;
  return user?.kind === "module" || user?.kind === "extension" ? undefined : user;
}

export class Graph {
  readonly resolver: Resolver;
  /** Files that may hold more, and were left when the budget ran out. */
  readonly unread = new Set<string>();

  constructor(
    readonly code: Codebase,
    private readonly budget = BUDGET,
  ) {
    this.resolver = new Resolver(code);
  }

  get isSpent(): boolean {
    return this.code.spent > this.budget;
  }

  /** For the next part of an answer, which the last must not starve. */
  renewBudget(): void {
    this.code.spent = 0;
  }

  *sources(paths: Iterable<string>, word = ""): Generator<Source> {
    for (const path of paths) {
      if (this.isSpent && !this.code.isParsed(path)) this.unread.add(path);
      else {
        const file = this.code.text(path)?.includes(word) ? this.code.source(path) : undefined;
        if (file) yield file;
      }
    }
  }

  /** The files that can name a definition, the nearest first. */
  private reach({ file, definition }: Target, word: string): string[] {
    const { family } = file.language;
    if (definition.isLocal && !definition.owner) return [file.path];
    const isSeen = (path: string): boolean =>
      parserFor(path)?.family === family &&
      (family !== "go" || definition.isExported || folderOf(path) === folderOf(file.path));
    return nearestFirst(this.code.holding(word).filter(isSeen), file.path);
  }

  /** Each name by which a file may know the definition. Renaming it in an export gives it a new name everywhere. */
  private *namesFor(target: Target): Generator<[Source, string]> {
    const { file: home, definition } = target;
    const words = new Set([wordOf(definition.name)]);
    const isDefault =
      !definition.owner && home.language.family === "script" && /export default|module\.exports =/.test(home.code);
    const seen = new Set<string>();
    for (const word of words) {
      const stem = /([^/.]+)(?:\/index)?\.\w+$/.exec(home.path)?.[1] ?? "";
      const importers = isDefault && words.size === 1 ? this.sources(this.reach(target, stem), stem) : [];
      for (const file of [...this.sources(this.reach(target, word), word), ...importers]) {
        const renamed = file.imports.filter(
          (one) =>
            one.name === word ||
            (isDefault &&
              (one.name ?? "default") === "default" &&
              this.resolver.modules.filesImported(file, one).includes(home.path)),
        );
        for (const name of [word, ...renamed.flatMap(({ alias }) => alias ?? [])]) {
          if (seen.size < seen.add(`${file.path} ${name}`).size) yield [file, name];
        }
        if (!definition.owner)
          for (const { name, alias } of renamedExports(file))
            if (name === word && alias !== "default") words.add(alias);
      }
    }
  }

  /** A use through an interface or a base type may reach a member, and counts as matched by name. */
  usesOf(target: Target): Use[] {
    const { definition } = target;
    const overridden = isAmong(definition.kind, "method field") ? this.resolver.overridden(target) : [];
    const mayDispatch = (other: Target): boolean =>
      overridden.some((one) => isSame(one, other)) ||
      (definition.kind === "method" &&
        definition.parent?.kind !== "interface" &&
        other.definition.parent?.kind === "interface" &&
        !["java", "csharp", "php"].includes(target.file.language.family));
    const uses: Use[] = [];
    for (const [file, name] of this.namesFor(target)) {
      for (const reference of file.references.to(name)) {
        const { targets, isByName } = this.resolver.resolve(file, reference);
        if (targets.some((one) => isSame(one, target))) uses.push({ file, reference, isByName });
        else if ((reference.isCall || definition.kind === "field") && targets[0] && mayDispatch(targets[0]))
          uses.push({ file, reference, isByName: true });
      }
    }
    return uses;
  }

  /** The project's definitions that this one calls, each once. */
  callsOf({ file, definition }: Target): (Use & { target: Target })[] {
    const calls = new Map<Definition, Use & { target: Target }>();
    // Ruby needs no brackets for a call, though a symbol is none.
    const isRuby = file.language.family === "ruby";
    for (const reference of file.references.all(definition.nameAt, definition.end)) {
      if (
        !reference.isCall &&
        (!isRuby || /^:\w|\w:$/.test(file.code.substr(reference.at - 1, reference.name.length + 2)))
      )
        continue;
      const { targets, isByName } = this.resolver.resolve(file, reference);
      const [target] = targets;
      if (!target || (!reference.isCall && !isRoutine(target.definition))) continue;
      const isInside =
        target.file === file && target.definition.start >= definition.start && target.definition.end <= definition.end;
      if (!isInside && calls.get(target.definition)?.isByName !== false)
        calls.set(target.definition, { file, reference, isByName, target });
    }
    return [...calls.values()];
  }
}
