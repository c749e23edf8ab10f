// Turns the nodes that define something, met in the order of the text, into a tree of definitions.
import type { Range, SgNode } from "@ast-grep/napi";
import { type Definition, type Found, isRoutine, isType, type Kind, type Language, type Reader } from "./model.ts";

/** Bounds the work on code that is nested without end. */
const HEAD_LIMIT = 400;
const NAME = /^[#~]?[\p{L}_$][\p{L}\p{N}_$]*[?!=]?$|^operator\b/u;

interface Open {
  end: number;
  definition: Definition | undefined;
  /** What it holds is local. */
  isBody: boolean;
}

/** Some nodes take in the end of their last line. */
export const lastLineOf = ({ start, end }: Range): number =>
  end.column === 0 && end.line > start.line ? end.line : end.line + 1;

const hasMembers = (definition: Definition | undefined): boolean =>
  definition !== undefined && (isType(definition) || definition.kind === "extension");

function kindUnder(kind: Kind, parent: Definition | undefined, owner: string | undefined): Kind {
  if (kind === "function" && (owner || hasMembers(parent))) return "method";
  return kind === "value" && parent?.kind === "class" ? "field" : kind;
}

export class DefinitionList {
  readonly all: Definition[] = [];
  private readonly open: Open[] = [];
  /** From the last line of a comment or decorator to its first. */
  private readonly leads = new Map<number, number>();
  private readonly hoisted = new Set<string>();

  constructor(
    private readonly text: string,
    private readonly language: Language,
  ) {}

  addLead(range: Range): void {
    const before = this.text.slice(range.start.index - range.start.column, range.start.index);
    if (/^\s*(?:template\s*)?$/.test(before)) this.leads.set(lastLineOf(range), range.start.line + 1);
  }

  add(node: SgNode, range: Range, reader: Reader): void {
    const { open } = this;
    while ((open.at(-1)?.end ?? Infinity) <= range.start.index) open.pop();
    const around = open.at(-1);
    const found: Found | undefined =
      typeof reader === "function"
        ? reader(node, around?.isBody ?? false)
        : { kind: reader, names: reader === "scope" ? [] : [node.field("name")] };
    if (!found) return;
    const made = found.names.flatMap((name) => (name && this.define(found, name, range, around)) ?? []);
    this.all.push(...made);
    const isBody = found.kind === "scope" || found.kind === "declaration" || isRoutine(found);
    if (!isBody && (made.length !== 1 || found.isHoisted)) return;
    open.push({ end: range.end.index, definition: made[0] ?? around?.definition, isBody });
  }

  private define(found: Found, nameNode: SgNode, range: Range, around: Open | undefined): Definition | undefined {
    const { start, end } = nameNode.range();
    // A Ruby symbol names an attribute.
    const nameAt = start.index + Number(this.text[start.index] === ":");
    const name = this.text.slice(nameAt, end.index);
    if (found.kind === "scope" || name === "_" || !NAME.test(name)) return undefined;
    const parent = found.isHoisted ? around?.definition?.parent : around?.definition;
    // The fields of a type that has no name, such as a parameter's, have no owner either.
    const isLoose = found.kind === "field" && (!parent || parent.kind === "value");
    const isInBody = isLoose || (!found.isHoisted && (around?.isBody ?? false));
    if (found.isHoisted && this.hoisted.size === this.hoisted.add(`${parent?.start} ${name}`).size) return undefined;
    let firstLine = range.start.line + 1;
    const isLed = !found.isHoisted && parent?.line !== firstLine;
    while (isLed && this.leads.has(firstLine - 1)) firstLine = this.leads.get(firstLine - 1) as number;
    const head = this.text.slice(Math.max(range.start.index - range.start.column, nameAt - HEAD_LIMIT), nameAt);
    const isLocal = isInBody || (parent?.isLocal ?? false);
    return {
      name,
      kind: kindUnder(found.kind, isInBody ? undefined : parent, found.owner),
      owner: found.owner ?? (isInBody ? undefined : parent?.name),
      parent,
      line: start.line + 1,
      firstLine,
      lastLine: lastLineOf(range),
      start: range.start.index,
      nameAt,
      end: range.end.index,
      isExported: !isLocal && this.language.isExported(head, name, parent),
      isLocal,
      isUse: found.isUse ?? false,
    };
  }
}
