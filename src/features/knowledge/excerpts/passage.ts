import { startOf } from "../../../core/base/words.ts";
import { indentOf } from "../formats/outline.ts";

const LINE_LIMIT = 140;
/** How much of a long line is kept before the part that matters. */
const LEAD = 40;

/** A result's text, from which its excerpt is taken. */
export interface Passage {
  lines: string[];
  /** The file's line that the first is. Undefined where the text is not the file's own lines. */
  firstLine: number | undefined;
  isProse: boolean;
  defines: string[];
}

export const isComment = (line: string): boolean => /^\s*(?:\/\/|\/?\*|#(?!\s*define|[\w[])|--\s|"""|;;)/.test(line);

/** Keeps what stands at `column`. */
export function shortened(line: string, column = 0, limit = LINE_LIMIT): string {
  if (line.length <= limit) return line;
  const from = column > limit - LEAD ? line.lastIndexOf(" ", column - LEAD) + 1 : 0;
  const start = column - from > 2 * LEAD && column > limit - LEAD ? column - LEAD : from;
  const rest = line.slice(start).toWellFormed();
  return `${start > 0 ? "…" : ""}${rest.length > limit ? `${startOf(rest, limit)}…` : rest}`;
}

/** These lines in order, without their common indent. Numbers, or else a mark, show where some are left out. */
export function linesAt(
  { lines, firstLine }: Passage,
  chosen: Iterable<number>,
  columnIn?: (line: string) => number,
): string {
  const shown = [...chosen].filter((at) => lines[at]?.trim()).sort((a, b) => a - b);
  const indent = Math.min(...shown.map((at) => indentOf(lines[at] as string)));
  return shown
    .map((at, place) => {
      const line = (lines[at] as string).slice(indent).trimEnd();
      const text = shortened(line, line.length > LINE_LIMIT ? columnIn?.(line) : 0);
      if (firstLine !== undefined) return `${firstLine + at}: ${text}`;
      const isAfterGap = place > 0 && lines.slice((shown[place - 1] as number) + 1, at).some((left) => left.trim());
      return isAfterGap ? `…\n${text}` : text;
    })
    .join("\n");
}

export const sizeOf = (line = ""): number => Math.min(LINE_LIMIT, line.trim().length) + 6;
