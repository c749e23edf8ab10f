// Says what a name means where it stands: by scope, by import, or by the type of what it is selected from.
import { isAmong } from "../../../core/shell/table.ts";
import { type Definition, isType, type Reference } from "../../../core/syntax/model.ts";
import { folderOf } from "../../../core/worktree/listing.ts";
import { after, before, bracketsOf, previous } from "./brackets.ts";
import { definedIn, definitionsNear, mayDefine, ranked, standingOf } from "./by-name.ts";
import type { Codebase, Source, Target } from "./codebase.ts";
import { bindingOf } from "./locals.ts";
import { Modules } from "./modules.ts";
import { cluesToBases, clueTo, clueToFirstParameter, clueToVariable } from "./type-clues.ts";

/** Definitions, a module's files, a local variable, or something of another project's. Undefined is not knowing. */
type Meaning =
  { targets: Target[] } | { paths: string[] } | { file: Source; boundAt: number; name: string } | "foreign";

export interface Resolution {
  /** The likeliest first. None for a local variable, or what is another project's. */
  targets: Target[];
  isByName: boolean;
}

const DEPTH_LIMIT = 24;
const SELF = /^(?:this|self|Self|cls|static|\$this)$/;
const BASE = /^(?:super|super\(\)|base|parent)$/;
const PLAIN_TYPES = /^(?:string|number|boolean|str|int|bool|void)$/;
/** In these, a class's members need no `this`. */
const IMPLICIT_SELF = ["java", "csharp", "c", "ruby"];
/** In these, a name that is neither defined nor imported is built in. */
const CLOSED = ["script", "python", "go"];

const some = (targets: Target[]): Meaning | undefined =>
  targets.length > 0 ? { targets: targets.toSorted((a, b) => standingOf(b) - standingOf(a)) } : undefined;

const targetsOf = (meaning: Meaning | undefined): Target[] =>
  typeof meaning === "object" && "targets" in meaning ? meaning.targets : [];

const isTopLevel = ({ definition: { owner, isLocal, parent } }: Target): boolean =>
  !isLocal && (!owner || parent?.kind === "module");

function firstOf<Item, Result>(items: Iterable<Item>, find: (item: Item) => Result | undefined): Result | undefined {
  for (const item of items) {
    const found = find(item);
    if (found !== undefined) return found;
  }
  return undefined;
}

export class Resolver {
  readonly modules: Modules;
  /** Names that a change has removed, which are not to be taken for another project's. */
  readonly wasDefined = new Set<string>();
  private readonly known = new Map<string, unknown>();
  private depth = 0;

  constructor(readonly code: Codebase) {
    this.modules = new Modules(code);
  }

  resolve(file: Source, use: Reference): Resolution {
    const meaning = this.meaningOf(file, use);
    if (meaning) return { targets: targetsOf(meaning), isByName: false };
    const isKey = this.isKey(file, use);
    const imported = this.remember(`imports ${file.path}`, () => new Set(this.importedBy(file))) ?? new Set();
    const fits = (target: Target): boolean => {
      const {
        definition,
        file: { path },
      } = target;
      if (definition.isLocal && path !== file.path) return false;
      if (IMPLICIT_SELF.includes(file.language.family)) return true;
      const isMember =
        definition.kind === "field" || definition.kind === "method" || !(definition.isLocal || isTopLevel(target));
      // What is selected from may be a module in disguise.
      return use.qualifier === undefined
        ? isMember === isKey
        : isMember || (imported.has(path) && !/\W/.test(use.qualifier) && file.language.family !== "go");
    };
    const candidates = this.near(file, use.name).filter(fits);
    return { targets: candidates.length > 1 ? ranked(candidates, file, use, imported) : candidates, isByName: true };
  }

  importedBy(file: Source): string[] {
    return file.imports.flatMap((one) => this.filesImported(file, one));
  }

  filesImported(file: Source, { module, name }: Source["imports"][number]): string[] {
    const own = name && name !== "*" ? this.modules.fileNamed(file, module, name) : [];
    return own.length > 0 ? own : this.modules.filesOf(file, module);
  }

  /** The same member in the types that its own type extends. */
  overridden({ file, definition }: Target): Target[] {
    const type = this.typeAround(file, definition);
    return type ? this.basesOf(type).flatMap((base) => targetsOf(this.memberOf(base, definition.name))) : [];
  }

  /** A question that leads back to itself has no answer. */
  private remember<Result>(key: string, work: () => Result | undefined): Result | undefined {
    if (this.known.has(key) || this.depth > DEPTH_LIMIT) return this.known.get(key) as Result | undefined;
    this.known.set(key, undefined);
    this.depth++;
    const result = work();
    this.depth--;
    this.known.set(key, result);
    return result;
  }

  private near(file: Source, name: string): Target[] {
    const key = `near ${file.language.family} ${folderOf(file.path)} ${name}`;
    return this.remember(key, () => definitionsNear(this.code, file, name)) ?? [];
  }

  /** A field's name in a literal, or an argument's. */
  private isKey(file: Source, { at, name, qualifier }: Reference): boolean {
    const rest = after(file, at + name.length, 3);
    if (qualifier !== undefined) return false;
    if (file.language.grammar === "tsx" && /^=[{"']/.test(rest)) return true;
    if (!"{,(".includes(previous(file, at)) || /\bcase [^:]*$/.test(before(file, at))) return false;
    const bracket = file.code[bracketsOf(file).around(at)];
    return file.language.family === "python"
      ? bracket === "(" && /^=[^=]/.test(rest)
      : bracket === "{" && /^\??:[^:=]/.test(rest);
  }

  private meaningOf(file: Source, use: Reference): Meaning | undefined {
    return this.remember(`use ${file.path} ${use.at}`, () => {
      if (this.isKey(file, use)) return this.keyAt(file, use);
      if (use.qualifier === undefined) return this.renamed(file, use) ?? this.bare(file, use.name, use);
      const [first = "", ...rest] = use.qualifier.split(".");
      let holder = this.holderNamed(file, first, use);
      for (const link of rest) {
        const member = holder && this.memberOf(holder, link.replace(/\W+$/, ""));
        // What a collection's own methods give back is not known.
        holder = member === "foreign" && holder !== "foreign" ? undefined : member && this.typeOf(member);
      }
      return holder && this.memberOf(holder, use.name);
    });
  }

  /** The first name in `import { name as other }`. */
  private renamed(file: Source, { name, at, line }: Reference): Meaning | undefined {
    if (!/^\s+as\s/.test(after(file, at + name.length, 8))) return undefined;
    const own = file.imports.findLast((one) => one.name === name && one.alias !== name && one.line <= line);
    return own && this.imported(file, own);
  }

  private keyAt(file: Source, use: Reference): Meaning | undefined {
    const { family } = file.language;
    if (family === "python") return "foreign";
    const brackets = bracketsOf(file);
    if (family === "script") {
      const type = this.expectedAt(file, brackets.around(use.at));
      return type && type !== "foreign" ? this.memberOf(type, use.name) : undefined;
    }
    let open = brackets.around(use.at);
    // The elements of a Go slice or map leave out their type.
    const isElement = "{,:".includes(previous(file, open));
    if (isElement) open = brackets.around(open);
    const left = before(file, open);
    const [, map, name = ""] = /(map\[.*\]\S*?)?(\w*)(?:\[[\w., *]*\])? ?$/.exec(left) ?? [];
    if (map && !isElement) return this.bare(file, use.name, use);
    const type = name ? this.typeAt(file, open - left.length + left.lastIndexOf(name)) : undefined;
    return type && this.memberOf(type, use.name);
  }

  /** The type that an object literal is meant to have, by where it opens. */
  private expectedAt(file: Source, open: number): Meaning | undefined {
    const around = bracketsOf(file).around(open);
    if (file.code[around] === "[" && "[,".includes(previous(file, open))) return this.expectedAt(file, around);
    const left = before(file, open);
    const useOf = (found: RegExpExecArray): Reference => file.references.at(open - left.length + found.index, found[0]);
    const variable = /(?<=\b(?:const|let) )[\w$]+(?=: [^=\n]+= $)/.exec(left);
    if (variable) return this.typeAt(file, clueToVariable(file, useOf(variable).at, variable[0]));
    const within = /\breturn $/.test(left) && file.references.around(open);
    if (within) return this.typeOf({ targets: [{ file, definition: within }] });
    const key = /[\w$]+(?=: $|\.push\($)/.exec(left);
    const named = key && this.meaningOf(file, useOf(key));
    if (named) return this.typeOf(named);
    const callee = /[\w$]+(?=\(\s*$)/.exec(left);
    const [called] = targetsOf(callee ? this.meaningOf(file, useOf(callee)) : undefined);
    return called && this.typeAt(called.file, clueToFirstParameter(called.file, called.definition));
  }

  private holderNamed(file: Source, link: string, use: Reference): Meaning | undefined {
    if (link === "?") return undefined;
    if (file.language.family === "rust" && /^(?:crate|super)$/.test(link))
      return this.module(this.modules.filesOf(file, link));
    if (SELF.test(link) || BASE.test(link)) {
      const type = this.typeAround(file, use.within);
      if (type) return SELF.test(link) ? { targets: [type] } : this.basesOf(type)[0];
    }
    const meaning = this.bare(file, link.replace(/[()[\]]+$/, ""), use);
    return meaning && this.typeOf(meaning);
  }

  private module(paths: string[]): Meaning | undefined {
    return paths.length > 0 ? { paths } : undefined;
  }

  private typeAround(file: Source, within: Definition | undefined): Target | undefined {
    for (let one = within; one; one = one.parent) {
      if (isType(one) || (one.kind === "module" && file.language.family === "ruby")) return { file, definition: one };
      const name = one.kind === "extension" ? one.name : one.owner !== one.parent?.name && one.owner;
      if (!name) continue;
      return targetsOf(this.outer(file, name))[0] ?? this.near(file, name).find(({ definition }) => isType(definition));
    }
    return undefined;
  }

  private bare(file: Source, name: string, { at, within, isCall }: Reference): Meaning | undefined {
    const { family } = file.language;
    const inner = definedIn(file, name).findLast(({ definition: { isLocal, kind, start, owner } }) => {
      const brackets = isLocal && kind !== "method" && kind !== "field" && !owner ? bracketsOf(file) : undefined;
      const open = brackets?.around(start) ?? 0;
      return brackets && open < at && at < brackets.closeOf(open);
    });
    const boundAt =
      isCall && (family === "java" || family === "php") && name[0] !== "$" ? undefined : bindingOf(file, name, at);
    if (inner && (boundAt === undefined || boundAt < inner.definition.start)) return { targets: [inner] };
    const isTaken =
      boundAt !== undefined &&
      file.imports.some(({ alias }) => alias === name) &&
      /^[^;]*\b(?:import|require)\(/.test(after(file, boundAt));
    if (boundAt !== undefined && !isTaken) return { file, boundAt, name };
    if (!isCall && isAmong(name, file.language.keywords)) return "foreign";
    for (let one = IMPLICIT_SELF.includes(family) ? within : undefined; one; one = one.parent) {
      const type = this.typeAround(file, one);
      const member = type && name !== type.definition.name ? this.memberOf({ targets: [type] }, name) : undefined;
      if (member && member !== "foreign") return member;
    }
    return this.outer(file, name);
  }

  /** What a name means at the top of a file. */
  private outer(file: Source, name: string): Meaning | undefined {
    return this.remember(`outer ${file.path} ${name}`, () => {
      const { family } = file.language;
      const isVisible = (target: Target): boolean =>
        isTopLevel(target) || (!CLOSED.includes(family) && isType(target.definition));
      const own = definedIn(file, name).filter(isVisible);
      // A prototype's body is in another file.
      if (own.some(({ definition }) => family !== "c" || definition.kind !== "declaration")) return some(own);
      const taken = file.imports.find(({ alias }) => alias === name || alias?.startsWith(`${name}.`));
      if (taken) return this.imported(file, taken.alias === name ? taken : { module: name });
      if (family === "rust") return this.module(this.modules.filesOf(file, name)) ?? this.starred(file, name);
      if (family === "c") return this.linked(file, name);
      const folder = CLOSED.includes(family) && family !== "go" ? [] : this.code.inFolder(folderOf(file.path));
      const beside =
        family === "ruby" ? [] : folder.filter((path) => !path.endsWith("_test.go") || file.path.endsWith("_test.go"));
      const found = this.definedAmong(beside, name) ?? (family === "script" ? undefined : this.starred(file, name));
      // A script that imports nothing shares its names with the others on a page.
      const isBuiltIn = family === "python" || (family === "script" && /\b(?:import|export|require)\b/.test(file.code));
      return (
        found ??
        (isBuiltIn || (this.near(file, name).length === 0 && !this.wasDefined.has(name)) ? "foreign" : undefined)
      );
    });
  }

  /** In C, a program has one definition of each name that is not static. */
  private linked(file: Source, name: string): Meaning | undefined {
    const all = this.near(file, name).filter(
      (one) => isTopLevel(one) && (one.definition.isExported || /\.h\w*$/.test(one.file.path)),
    );
    const bodies = new Set(all.filter(({ definition }) => definition.kind !== "declaration").map((one) => one.file));
    return bodies.size <= 1 ? some(all) : undefined;
  }

  private starred(file: Source, name: string): Meaning | undefined {
    const stars = file.imports.filter((one) => one.name === "*");
    return firstOf(stars, ({ module }) => this.exportedBy(this.modules.filesOf(file, module), name));
  }

  private imported(file: Source, { module, name }: { module: string; name?: string }): Meaning | undefined {
    const { family } = file.language;
    const paths = this.modules.filesOf(file, module);
    if (!name) return this.module(paths) ?? (family === "csharp" ? undefined : "foreign");
    const own = this.modules.fileNamed(file, module, name);
    const found =
      family === "java" || family === "php"
        ? this.definedAmong([...own, ...paths], name, true)
        : (this.exportedBy(paths, name) ?? this.module(own));
    const isOwn = paths.length > 0 || /^(?:\.|crate\b|super\b|self\b)/.test(module);
    return found ?? (isOwn || this.wasDefined.has(name) ? undefined : "foreign");
  }

  private among(paths: string[], name: string): Target[] {
    const holding = paths.length > 3 ? new Set(this.code.holding(name)) : undefined;
    return paths
      .filter((path) => (holding?.has(path) ?? true) && mayDefine(this.code, path, name))
      .flatMap((path) => definedIn(this.code.source(path), name));
  }

  private definedAmong(paths: string[], name: string, withMembers = false): Meaning | undefined {
    return some(this.among(paths, name).filter((one) => withMembers || isTopLevel(one)));
  }

  private exportedBy(paths: string[], name: string): Meaning | undefined {
    const [path = ""] = paths;
    if (paths.length !== 1 || path.endsWith(".go")) return this.definedAmong(paths, name);
    return this.remember(`export ${path} ${name}`, () => {
      const file = this.code.source(path);
      if (!file) return undefined;
      if (file.language.family === "java") return some(definedIn(file, name));
      const own = definedIn(file, name).filter(isTopLevel);
      if (own.some(({ definition }) => definition.isExported)) return some(own);
      const taken = file.imports.findLast(({ alias }) => alias === name);
      if (taken) return this.imported(file, taken);
      const local = file.language.family === "script" ? localNameOf(file, name) : undefined;
      if (local) return this.outer(file, local);
      const inside = { python: ".", rust: "self" }[file.language.family as string];
      return (
        some(own) ??
        this.starred(file, name) ??
        (inside ? this.module(this.modules.fileNamed(file, inside, name)) : undefined)
      );
    });
  }

  private memberOf(holder: Meaning, name: string): Meaning | undefined {
    if (holder === "foreign") return holder;
    if ("paths" in holder) return this.exportedBy(holder.paths, name);
    if (!("targets" in holder)) return undefined;
    return firstOf(holder.targets, (type) =>
      this.remember(`member ${type.file.path} ${type.definition.nameAt} ${name}`, () => {
        const bases = (): Meaning[] => this.basesOf(type);
        const inherited = (base: Meaning): Meaning | undefined =>
          base === "foreign" ? undefined : this.memberOf(base, name);
        return some(this.ownMembers(type, name)) ?? firstOf(bases(), inherited);
      }),
    );
  }

  private ownMembers({ file, definition }: Target, name: string): Target[] {
    const { family } = file.language;
    const isOwned = ({ definition: { owner, parent }, file: { path } }: Target): boolean =>
      parent === definition
        ? owner !== undefined
        : owner === definition.name && !(path === file.path && parent && isType(parent) && parent.isLocal);
    const here = definedIn(file, name).filter(isOwned);
    if (family === "script" || family === "python" || family === "java" || family === "php") return here;
    if (here.some((one) => one.definition.kind !== "declaration")) return here;
    // Methods may stand apart from their type.
    if (family === "go") return this.among(this.code.inFolder(folderOf(file.path)), name).filter(isOwned);
    const holding = new Set(this.code.holding(definition.name));
    return this.among(
      this.code.holding(name).filter((path) => holding.has(path)),
      name,
    ).filter(isOwned);
  }

  private basesOf({ file, definition }: Target): Meaning[] {
    if (!isType(definition) && definition.kind !== "module") return [];
    const find = (): Meaning[] => cluesToBases(file, definition).flatMap((at) => this.typeAt(file, at) ?? []);
    return this.remember(`bases ${file.path} ${definition.nameAt}`, find) ?? [];
  }

  /** What has the members that can be selected from this. */
  private typeOf(meaning: Meaning): Meaning | undefined {
    if (meaning === "foreign" || "paths" in meaning) return meaning;
    if ("boundAt" in meaning)
      return this.typeAt(meaning.file, clueToVariable(meaning.file, meaning.boundAt, meaning.name));
    const types = meaning.targets.filter(({ definition }) => isType(definition) || definition.kind === "module");
    if (types.length > 0) return { targets: types };
    return firstOf(meaning.targets, ({ file, definition }) => {
      const isObject = definition.kind === "value" && file.definitions.some(({ owner }) => owner === definition.name);
      const isInline = definition.kind === "field" && file.definitions.some(({ parent }) => parent === definition);
      return isObject || isInline ? { targets: [{ file, definition }] } : this.typeAt(file, clueTo(file, definition));
    });
  }

  private typeAt(file: Source, at: number | undefined): Meaning | undefined {
    const name = at === undefined ? undefined : /^#?[\w$]+/.exec(after(file, at, 100))?.[0];
    if (
      at === undefined ||
      !name ||
      /^(?:any|unknown|object|Any|interface|struct|func|function|async|null|nil|None|undefined)$/.test(name)
    )
      return undefined;
    if (PLAIN_TYPES.test(name)) return "foreign";
    return this.remember(`type ${file.path} ${at}`, () => {
      const use = file.references.at(at, name);
      if (SELF.test(name)) return this.holderNamed(file, name, use);
      const meaning = this.meaningOf(file, use) ?? (use.qualifier ? undefined : this.onlyType(file, name));
      // What another project's function returns may be one of ours, as may a type parameter.
      if (meaning === "foreign" && file.language.family !== "go" && (name.length < 2 || /^[a-z]/.test(name)))
        return undefined;
      return meaning && this.typeOf(meaning);
    });
  }

  /** Where namespaces are not files, a type's name is trusted if no other type has it. */
  private onlyType(file: Source, name: string): Meaning | undefined {
    const types = CLOSED.includes(file.language.family)
      ? []
      : this.near(file, name).filter(({ definition }) => isType(definition));
    return types.length === 1 ? { targets: types } : undefined;
  }
}

/** What a script exports under another name, or as its default. */
function localNameOf({ code }: Source, name: string): string | undefined {
  const renamed = [...code.matchAll(/\bexport (?:type )?\{[^}]*/g)].flatMap(([list]) => [
    ...list.matchAll(/([\w$]+) as ([\w$]+)/g),
  ]);
  const byDefault =
    /\b(?:export default|module\.exports =) (?:(?:async|abstract|function\*?|class|interface|new) |[\w.]+\()*([\w$]+)/;
  return (
    renamed.find(([, , alias]) => alias === name)?.[1] ?? (name === "default" ? byDefault.exec(code)?.[1] : undefined)
  );
}
