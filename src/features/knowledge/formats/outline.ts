import { startOf } from "../../../core/base/words.ts";

/** Opens a section, and closes those of the same level or deeper. With no title it only closes them. */
export interface Heading {
  level: number;
  title: string;
  /** How many lines it takes, which stay with the text below them. */
  lines: number;
}

/** A text as lines, with its structure. Lines count from 0 here. */
export interface Outline {
  lines: string[];
  headings: Map<number, Heading>;
  /** From the first line of each code block to its last. */
  fences: Map<number, number>;
  /** Where the file states one apart from its headings. */
  title?: string;
  /** The name that a line defines, and for a member `Owner.name` too. */
  definitions?: Map<number, string[]>;
}

export const plainOutline = (lines: string[]): Outline => ({ lines, headings: new Map(), fences: new Map() });

export const isBlank = (line: string | undefined): boolean => !line || line.trim() === "";

export const indentOf = (line: string): number => line.length - line.trimStart().length;

/** The stated title, or the first heading, or a short first line that stands alone. Code has none. */
export function titleOf({ title, headings, definitions, lines: [first = "", second] }: Outline): string | undefined {
  if (definitions) return undefined;
  const standsAlone = first.length <= 300 && isBlank(second) && /^[^\s{<]/.test(first);
  const found = title ?? headings.values().next().value?.title ?? (standsAlone ? first : undefined);
  return found && startOf(found, 300);
}

/** Gives the line at each offset, for offsets that mostly rise. */
export function lineCounter(source: string): (offset: number) => number {
  let [at, line] = [0, 1];
  return (offset) => {
    for (; at < offset; at++) if (source[at] === "\n") line++;
    for (; at > offset; at--) if (source[at - 1] === "\n") line--;
    return line;
  };
}
