// Says what a name means where it stands: by scope, by import, or by the type of what it is selected from.
import { isAmong } from "../../../../core/shell/table.ts";
import type { Reference } from "../../../../core/syntax/model.ts";
import type { Codebase, Source, Target } from "../codebase.ts";
import { definedIn } from "../definitions.ts";
import { after, bracketsOf, nameBefore } from "./brackets.ts";
import { likeliest } from "./by-name.ts";
import { holderOfKey, isKey, Literals } from "./literals.ts";
import { bindingOf } from "./locals.ts";
import { hasImplicitSelf, type Meaning, type MeaningOf, moduleOf, SELF, some, targetsOf } from "./meaning.ts";
import { Memo } from "./memo.ts";
import { Modules } from "./modules.ts";
import { fittingOverloads } from "./overloads.ts";
import { TopLevel } from "./top-level.ts";
import { Types } from "./types.ts";

export interface Resolution {
  /** The likeliest first. None for a local variable, or what is another project's. */
  targets: Target[];
  isByName: boolean;
}

const BASE = /^(?:super|super\(\)|base|parent)$/;

/** A function or type that is defined in a block around an offset. */
function localDefinition(file: Source, name: string, at: number): Target | undefined {
  return definedIn(file, name).findLast(({ definition: { isLocal, kind, start, owner } }) => {
    if (!isLocal || kind === "method" || kind === "field" || owner) return false;
    const open = bracketsOf(file).around(start);
    return open < at && at < bracketsOf(file).closeOf(open);
  });
}

export class Resolver {
  readonly modules: Modules;
  readonly topLevel: TopLevel;
  private readonly types: Types;
  private readonly literals: Literals;
  private readonly memo = new Memo();

  private readonly meaningOf: MeaningOf = (file, use) =>
    this.memo.of(`meaning ${file.path} ${use.at}`, () => {
      if (isKey(file, use)) return this.literals.meaningOfKey(file, use);
      if (use.qualifier !== undefined) return this.selected(file, use, use.qualifier);
      return this.renamed(file, use) ?? this.bare(file, use.name, use);
    });

  constructor(code: Codebase) {
    this.modules = new Modules(code);
    this.topLevel = new TopLevel(code, this.modules);
    this.types = new Types(code, this.topLevel, this.meaningOf);
    this.literals = new Literals(this.types, this.meaningOf);
  }

  resolve(file: Source, use: Reference): Resolution {
    const meaning = this.meaningOf(file, use);
    if (meaning) return { targets: fittingOverloads(targetsOf(meaning), file, use), isByName: false };
    return { targets: this.memo.of(`guess ${file.path} ${use.at}`, () => this.guess(file, use)) ?? [], isByName: true };
  }

  /** The same member in the types that its own type extends. */
  overridden({ file, definition }: Target): Target[] {
    const type = this.types.around(file, definition);
    const bases = type ? this.types.basesOf(type) : [];
    return bases.flatMap((base) => targetsOf(this.types.memberOf(base, definition.name)));
  }

  /** A guess at what holds a member says more than the member's own name. */
  private guess(file: Source, use: Reference): Target[] {
    const holder = isKey(file, use) ? holderOfKey(file, use) : nameBefore(file, use.at, /[\w$]+(?=(?:[?!]?\.|->)$)/);
    const held = holder && this.types.of(some(this.resolve(file, holder).targets.slice(0, 1)));
    const members = targetsOf(this.types.memberOf(held, use.name));
    const all = members.length > 0 ? members : this.topLevel.near(file, use.name);
    return likeliest(fittingOverloads(all, file, use), file, use, this.modules.importedBy(file));
  }

  private selected(file: Source, use: Reference, qualifier: string): Meaning | undefined {
    const [first = "", ...rest] = qualifier.split(".");
    let holder = this.holderNamed(file, first, use);
    for (const link of rest) {
      const member = this.types.selectedFrom(holder, link.replace(/\W+$/, ""));
      // What another project's method gives back may be one of ours.
      holder =
        member === "foreign" && file.language.family !== "go" && /\W$/.test(link) ? undefined : this.types.of(member);
    }
    return this.types.selectedFrom(holder, use.name);
  }

  private holderNamed(file: Source, link: string, use: Reference): Meaning | undefined {
    if (link === "?") return undefined;
    if (file.language.family === "rust" && /^(?:crate|super)$/.test(link))
      return moduleOf(this.modules.filesOf(file, link));
    const own = (SELF.test(link) || BASE.test(link)) && this.types.around(file, use.within);
    if (own) return SELF.test(link) ? { targets: [own] } : this.types.basesOf(own)[0];
    const name = link.replace(/[()[\]]+$/, "");
    const meaning = this.bare(file, name, { ...use, isCall: link.startsWith("(", name.length) });
    // Not every way to bind a variable in these is known.
    const mayBeVariable = ["ruby", "php"].includes(file.language.family) && !/^[A-Z]/.test(name);
    return meaning === "foreign" && mayBeVariable ? undefined : this.types.of(meaning);
  }

  /** The first name in `import { name as other }`. */
  private renamed(file: Source, { name, at, line }: Reference): Meaning | undefined {
    if (!/^\s+as\s/.test(after(file, at + name.length, 8))) return undefined;
    const own = file.imports.findLast((one) => one.name === name && one.alias !== name && one.line <= line);
    return own && this.topLevel.imported(file, own);
  }

  private bare(file: Source, name: string, { at, within, isCall }: Reference): Meaning | undefined {
    const { family, keywords } = file.language;
    // In these, a variable never hides a function.
    const isFunction = isCall && (family === "java" || family === "php") && name[0] !== "$";
    const boundAt = isFunction ? undefined : bindingOf(file, name, at);
    const inner = localDefinition(file, name, at);
    if (inner && (boundAt === undefined || boundAt < inner.definition.start)) return { targets: [inner] };
    const isImport = (from: number): boolean =>
      file.imports.some(({ alias, start, end }) => alias === name && start <= from && from < end);
    if (boundAt !== undefined && !isImport(boundAt)) return { file, boundAt, name };
    if (!isCall && isAmong(name, keywords)) return "foreign";
    for (let one = hasImplicitSelf(file.language) ? within : undefined; one; one = one.parent) {
      const type = this.types.around(file, one);
      const member = type && name !== type.definition.name && this.types.memberOf({ targets: [type] }, name);
      if (member && member !== "foreign") return member;
    }
    return this.topLevel.meaningIn(file, name);
  }
}
