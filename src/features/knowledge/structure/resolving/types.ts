// Follows a value to its type, and a type to its members and bases.
import { type Definition, isType } from "../../../../core/syntax/model.ts";
import { folderOf } from "../../../../core/worktree/listing.ts";
import { isTest } from "../../formats/kinds.ts";
import { type Codebase, nearestFirst, type Source, type Target } from "../codebase.ts";
import { childrenOf, definedAmong, definedIn, isTopLevel } from "../definitions.ts";
import { after, bracketsOf } from "./brackets.ts";
import { firstOf, importsAll, type Meaning, type MeaningOf, SELF, some, targetsOf, type Variable } from "./meaning.ts";
import { Memo } from "./memo.ts";
import type { TopLevel } from "./top-level.ts";
import { cluesToBases, clueTo, clueToBound, clueToVariable, clueToWhole } from "./type-clues.ts";

const PLAIN = /^(?:string|number|boolean|str|int|bool|void)$/;
const VAGUE = /^(?:any|unknown|object|Any|interface|struct|func|function|async|null|nil|None|undefined)$/;

/** These give back what they are called on, or a part of it. */
const PASSING =
  /^(?:new|unwrap|expect|clone|await|iter|as_ref|as_mut|filter|find|slice|sort|toSorted|reverse|at|get|pop|shift|values|current)$/;

const hasMembers = ({ definition }: Target): boolean => isType(definition) || definition.kind === "module";

export class Types {
  private readonly memo = new Memo();

  constructor(
    private readonly code: Codebase,
    private readonly topLevel: TopLevel,
    private readonly meaningOf: MeaningOf,
  ) {}

  /** What has the members that can be selected from this. */
  of(meaning: Meaning | undefined): Meaning | undefined {
    if (typeof meaning !== "object" || "paths" in meaning || "opensAt" in meaning) return meaning;
    if ("gives" in meaning) return meaning.gives;
    if ("boundAt" in meaning) return this.ofVariable(meaning);
    const types = meaning.targets.filter(hasMembers);
    if (types.length > 0) return { targets: types };
    const found = meaning.targets.map(({ file, definition }): Meaning | undefined => {
      const isObject = definition.kind === "value" && file.definitions.some(({ owner }) => owner === definition.name);
      const isInline = definition.kind === "field" && childrenOf(file, definition).length > 0;
      return isObject || isInline ? { targets: [{ file, definition }] } : this.at(file, clueTo(file, definition));
    });
    // An overload's signature may name a type that its body hides.
    return found.find((one) => typeof one === "object") ?? found.find(Boolean);
  }

  /** Of the name at an offset, or the type that is spelt out there. */
  at(file: Source, at: number | undefined): Meaning | undefined {
    if (at !== undefined && file.code[at] === "{") return { file, opensAt: at };
    const name = at === undefined ? undefined : /^#?[\w$]+/.exec(after(file, at, 100))?.[0];
    if (at === undefined || !name || VAGUE.test(name)) return undefined;
    if (PLAIN.test(name)) return "foreign";
    return this.memo.of(`type ${file.path} ${at}`, () => {
      const use = file.references.at(at, name);
      const own = SELF.test(name) && this.around(file, use.within);
      if (own) return { targets: [own] };
      const meaning = this.meaningOf(file, use) ?? (use.qualifier ? undefined : this.onlyOneNamed(file, name));
      if (meaning !== "foreign" || file.language.family === "go") return this.of(meaning);
      const bound = clueToBound(file, at, name);
      if (bound !== undefined) return this.at(file, bound);
      // What another project's function returns may be one of ours, as may a type parameter or a type made from one.
      const isMade = file.language.family === "script" && file.code[at + name.length] === "<";
      return isMade || /^(?:.$|[a-z]|T[A-Z][a-z])/.test(name) ? undefined : meaning;
    });
  }

  /** The type that `this` has inside a definition. */
  around(file: Source, within: Definition | undefined): Target | undefined {
    for (let one = within; one; one = one.parent) {
      if (isType(one) || (one.kind === "module" && file.language.family === "ruby")) return { file, definition: one };
      const name = one.kind === "extension" ? one.name : one.owner !== one.parent?.name && one.owner;
      if (!name) continue;
      const [named] = targetsOf(this.topLevel.meaningIn(file, name));
      return named ?? this.topLevel.near(file, name).find(({ definition }) => isType(definition));
    }
    return undefined;
  }

  memberOf(holder: Meaning | undefined, name: string): Meaning | undefined {
    if (typeof holder !== "object") return holder;
    if ("paths" in holder) return this.topLevel.exportedBy(holder.paths, name);
    if ("opensAt" in holder) {
      const { file, opensAt } = holder;
      return some(definedIn(file, name).filter((one) => bracketsOf(file).around(one.definition.nameAt) === opensAt));
    }
    const inherited = (base: Meaning): Meaning | undefined =>
      base === "foreign" ? undefined : this.memberOf(base, name);
    // A union has the member of each of its alternatives, where a class has only that of its nearest base.
    const fromBases = (type: Target): Meaning | undefined =>
      type.definition.kind === "type" && type.file.language.family === "script"
        ? some([...new Set(this.basesOf(type).flatMap((base) => targetsOf(inherited(base))))])
        : firstOf(this.basesOf(type), inherited);
    return firstOf(targetsOf(holder), (type) =>
      this.memo.of(
        `member ${type.file.path} ${type.definition.nameAt} ${name}`,
        () => some(this.ownMembers(type, name)) ?? fromBases(type),
      ),
    );
  }

  /** A collection counts as what it holds, so its own methods are selected from that. */
  selectedFrom(holder: Meaning | undefined, name: string): Meaning | undefined {
    const isPassing = holder && holder !== "foreign" && !("paths" in holder) && PASSING.test(name);
    return this.memberOf(holder, name) ?? (isPassing ? { gives: holder } : undefined);
  }

  basesOf(type: Target): Meaning[] {
    if (!hasMembers(type)) return [];
    const { file, definition } = type;
    const find = (): Meaning[] => cluesToBases(file, definition).flatMap((at) => this.at(file, at) ?? []);
    return this.memo.of(`bases ${file.path} ${definition.nameAt}`, find) ?? [];
  }

  private ofVariable({ file, boundAt, name }: Variable): Meaning | undefined {
    const whole = clueToWhole(file, boundAt);
    if (whole === undefined) {
      const clue = clueToVariable(file, boundAt, name);
      return clue === undefined ? this.of(this.fixture(file, name)) : this.at(file, clue);
    }
    const member = this.memberOf(this.at(file, whole), name);
    return member === "foreign" ? undefined : this.of(member);
  }

  /** pytest sets a test's parameter from the function of that name. */
  private fixture(file: Source, name: string): Meaning | undefined {
    if (file.language.family !== "python" || !isTest(file.path)) return undefined;
    const paths = [file.path, ...nearestFirst(this.code.endingIn("conftest.py"), file.path)];
    return some(definedAmong(this.code, paths, name).filter(isTopLevel));
  }

  private ownMembers({ file, definition }: Target, name: string): Target[] {
    const { family } = file.language;
    const isOwned = ({ definition: { owner, parent }, file: home }: Target): boolean =>
      parent === definition
        ? owner !== undefined
        : definition.kind !== "field" &&
          owner === definition.name &&
          !(home === file && parent && isType(parent) && parent.isLocal);
    const here = definedIn(file, name).filter(isOwned);
    if (["script", "python", "java", "php"].includes(family)) return here;
    if (here.some((one) => one.definition.kind !== "declaration")) return here;
    // In the other languages, methods may stand apart from their type.
    const paths = family === "go" ? this.code.inFolder(folderOf(file.path)) : this.code.holding(definition.name);
    return definedAmong(this.code, paths, name).filter(isOwned);
  }

  /** Where namespaces are not files, a type's name is trusted if no other type has it. */
  private onlyOneNamed(file: Source, name: string): Meaning | undefined {
    if (importsAll(file.language)) return undefined;
    const types = this.topLevel.near(file, name).filter(({ definition }) => isType(definition));
    return types.length === 1 ? { targets: types } : undefined;
  }
}
