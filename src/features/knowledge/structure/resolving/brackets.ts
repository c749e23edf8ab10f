import type { Reference } from "../../../../core/syntax/model.ts";
import { lastUpTo } from "../../../../core/syntax/references.ts";
import { perFile, type Source } from "../codebase.ts";

/** Up to the last `>`, which it leaves. */
const TYPE_ARGUMENTS = /^<(?![ <=])(?:[^<>()]|<(?:[^<>()]|<[^<>()]*>)*>)*(?=>)/;

/** How a file's brackets nest. Its comments and strings are blank, so all of them count. */
class Brackets {
  private readonly opens: number[] = [];
  private readonly closes = new Map<number, number>();
  private readonly parents = new Map<number, number>();

  constructor(private readonly code: string) {
    const open: number[] = [];
    for (let at = 0; at < code.length; at++) {
      const unit = code[at];
      if (unit === "(" || unit === "[" || unit === "{") {
        this.parents.set(at, open.at(-1) ?? -1);
        this.opens.push(at);
        open.push(at);
      } else if (unit === ")" || unit === "]" || unit === "}") this.closes.set(open.pop() ?? -2, at);
    }
  }

  /** The end of the file for a bracket that never closes, and for -1. */
  closeOf(open: number): number {
    return this.closes.get(open) ?? this.code.length;
  }

  /** Where the innermost bracket around an offset opens, or -1. */
  around(at: number): number {
    let open = this.opens[lastUpTo(this.opens.length, (index) => this.opens[index] as number, at - 1)] ?? -1;
    while (open >= 0 && this.closeOf(open) < at) open = this.parents.get(open) as number;
    return open;
  }

  /** Where each item between a pair of brackets starts. The commas of type arguments do not count. */
  itemsOf(open: number): number[] {
    const starts = [open + 1];
    for (let at = open + 1; at < this.closeOf(open); at++) {
      if (this.code[at] === ",") starts.push(at + 1);
      else if (this.closes.has(at)) at = this.closeOf(at);
      else if (this.code[at] === "<") at += TYPE_ARGUMENTS.exec(this.code.slice(at, at + 200))?.[0].length ?? 0;
    }
    return starts;
  }
}

export const bracketsOf = perFile(({ code }) => new Brackets(code));

/** The code on either side of an offset, as far as a pattern may need to see. */
export const before = ({ code }: Source, at: number, length = 120): string => code.slice(Math.max(0, at - length), at);
export const after = ({ code }: Source, at: number, length = 300): string => code.slice(at, at + length);

/** The last character before an offset that is not white space. */
export function previous({ code }: Source, at: number): string {
  let end = at;
  while (end > 0 && code.charCodeAt(end - 1) <= 32) end--;
  return code.charAt(end - 1);
}

/** The name that a pattern finds in the code that leads up to an offset. */
export function nameBefore(file: Source, at: number, pattern: RegExp): Reference | undefined {
  const left = before(file, at);
  const found = pattern.exec(left);
  return found ? file.references.at(at - left.length + found.index, found[0]) : undefined;
}
