// A key in a literal names a field of the type that the literal is meant to have.
import type { Reference } from "../../../../core/syntax/model.ts";
import type { Source } from "../codebase.ts";
import { after, before, bracketsOf, nameBefore, previous } from "./brackets.ts";
import { type Meaning, type MeaningOf, targetsOf } from "./meaning.ts";
import { clueToCast, clueToParameter, clueToVariable } from "./type-clues.ts";
import type { Types } from "./types.ts";

/** How far back the tag of a JSX attribute is sought. */
const TAG_LIMIT = 3000;

const HOLDER = /[\w$]+(?=: $| = $|=\{$|\.push\($)/;

const isAttribute = (file: Source, { at, name }: Reference): boolean =>
  file.language.grammar === "tsx" && /^=[{"']/.test(after(file, at + name.length, 2));

/** Where a Go literal's type ends, which the elements of a slice or map leave out. */
function goLiteralAt(file: Source, at: number): { open: number; isElement: boolean } {
  const open = bracketsOf(file).around(at);
  const isElement = "{,:".includes(previous(file, open));
  return { open: isElement ? bracketsOf(file).around(open) : open, isElement };
}

/** A field's name in a literal, or an argument's. */
export function isKey(file: Source, use: Reference): boolean {
  const { at, name, qualifier } = use;
  if (qualifier !== undefined) return false;
  if (isAttribute(file, use)) return true;
  if (!"{,(".includes(previous(file, at)) || /\bcase [^:]*$/.test(before(file, at))) return false;
  const [bracket, rest] = [file.code[bracketsOf(file).around(at)], after(file, at + name.length, 3)];
  if (file.language.family === "python") return bracket === "(" && /^=[^=]/.test(rest);
  if (bracket !== "{" || !/^\??:[^:=]/.test(rest)) return false;
  if (file.language.family !== "go") return true;
  // The keys of a map are values.
  const { open, isElement } = goLiteralAt(file, at);
  return isElement || !/map\[.*\]\S* ?$/.test(before(file, open));
}

/** The name that is given the literal that a key stands in, or a list of such literals. */
export function holderOfKey(file: Source, { at }: Reference): Reference | undefined {
  const brackets = bracketsOf(file);
  const open = brackets.around(at);
  return nameBefore(file, file.code[brackets.around(open)] === "[" ? brackets.around(open) : open, HOLDER);
}

export class Literals {
  constructor(
    private readonly types: Types,
    private readonly meaningOf: MeaningOf,
  ) {}

  meaningOfKey(file: Source, use: Reference): Meaning | undefined {
    const { family } = file.language;
    if (family === "python") return "foreign";
    if (family === "script") {
      const type = isAttribute(file, use)
        ? this.propertiesAt(file, use.at)
        : this.expectedAt(file, bracketsOf(file).around(use.at));
      return type === "foreign" ? undefined : this.types.memberOf(type, use.name);
    }
    const named = nameBefore(file, goLiteralAt(file, use.at).open, /\w+(?=(?:\[[\w., *]*\])? ?$)/);
    return this.types.memberOf(this.types.at(file, named?.at), use.name);
  }

  private parameterOf(file: Source, callee: Reference | undefined, position: number): Meaning | undefined {
    const [called] = targetsOf(callee && this.meaningOf(file, callee));
    return called && this.types.at(called.file, clueToParameter(called.file, called.definition, position));
  }

  /** What the component whose tag holds an attribute takes. */
  private propertiesAt(file: Source, at: number): Meaning | undefined {
    const [brackets, left] = [bracketsOf(file), before(file, at, TAG_LIMIT)];
    const tag = [...left.matchAll(/(?<=<(?:\w+\.)?)\w+(?=\s)/g)]
      .map((found) => ({ name: found[0], at: at - left.length + found.index }))
      .findLast((one) => brackets.around(one.at) === brackets.around(at));
    return tag && /^[A-Z]/.test(tag.name) ? this.parameterOf(file, file.references.at(tag.at, tag.name), 0) : undefined;
  }

  /** The type that an object literal is meant to have, by where it opens. */
  private expectedAt(file: Source, open: number): Meaning | undefined {
    const brackets = bracketsOf(file);
    const [around, lead] = [brackets.around(open), previous(file, open)];
    if (file.code[around] === "[" && "[,".includes(lead)) return this.expectedAt(file, around);
    // `{ ...(isSet && { key: value }) }` gives its keys to the literal around it.
    if (file.code[around] === "(" && file.code.endsWith("...", around))
      return this.expectedAt(file, brackets.around(around));
    const cast = clueToCast(file, brackets.closeOf(open) + 1);
    if (cast !== undefined) return this.types.at(file, cast);
    const variable = nameBefore(file, open, /(?<=\b(?:const|let) )[\w$]+(?=: [^=\n]+= $)/);
    if (variable) return this.types.at(file, clueToVariable(file, variable.at, variable.name));
    if (/\breturn $/.test(before(file, open, 8))) {
      const definition = file.references.around(open);
      return definition && this.types.of({ targets: [{ file, definition }] });
    }
    const holder = nameBefore(file, open, HOLDER);
    if (holder) return this.types.of(this.meaningOf(file, holder));
    if (file.code[around] !== "(" || !"(,".includes(lead)) return undefined;
    const position = brackets.itemsOf(around).findLastIndex((start) => start <= open);
    return this.parameterOf(file, nameBefore(file, around, /[\w$]+$/), position);
  }
}
