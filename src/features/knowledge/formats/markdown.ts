// Bun's Markdown parser gives no positions, so the few block forms that matter are found line by line.
import { frontMatterOf } from "../../../core/base/front-matter.ts";
import { indentOf, isBlank, type Outline, plainOutline } from "./outline.ts";

const HEADING_LIMIT = 400;
const FENCE = /^[\s>]{0,40}(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/;

/** Undefined for marks that are only text in an indented block. */
function closingLine(lines: string[], opening: number, marks: string): number | undefined {
  const closes = new RegExp(`^[\\s>]*${marks[0]}{${marks.length},}\\s*$`);
  const isIndented = indentOf(lines[opening] as string) >= 4;
  for (let at = opening + 1; at < lines.length; at++) {
    if (closes.test(lines[at] as string)) return at;
    if (isIndented && /^\S/.test(lines[at] as string)) return undefined;
  }
  return lines.findLastIndex((line) => !isBlank(line));
}

function wordsOf(heading: string): string {
  return heading
    .replace(/<\/?(?:a|img|span|code|b|i|em|strong|br|sup)\b[^<>]*>|\{#[\w-]+\}|\s#+\s*$/g, "")
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/`([^`]*)`|\\(?=[^\w\s]|_)|\*\*/g, "$1")
    .trim();
}

function startsParagraph({ lines, headings }: Outline, at: number): boolean {
  const isText = /^ {0,3}(?![-*+] |\d+[.)] |[>|<]|[-=*_]{3})\S/.test(lines[at] as string);
  return isText && (isBlank(lines[at - 1]) || headings.has(at - 1));
}

export function markdownOutline(lines: string[]): Outline {
  const outline = plainOutline(lines);
  const { fields, lineCount } = frontMatterOf(lines);
  if (typeof fields?.title === "string") outline.title = fields.title;
  let isInComment = false;
  for (let at = lineCount; at < lines.length; at++) {
    const line = lines[at] as string;
    const marks = FENCE.exec(line)?.[1];
    const last = marks && !isInComment ? closingLine(lines, at, marks) : undefined;
    if (last !== undefined) {
      outline.fences.set(at, last);
      at = last;
      continue;
    }
    const isHidden: boolean = isInComment || /^ {0,3}<!--/.test(line);
    isInComment = isHidden && !line.includes("-->");
    if (isHidden || line.length > HEADING_LIMIT) continue;
    const hashes = /^ {0,3}(#{1,6})[ \t]+(\S.*)/.exec(line);
    const underline = /^ {0,3}(?:(=)=+|--+)\s*$/.exec(lines[at + 1] ?? "");
    if (hashes) outline.headings.set(at, { level: hashes[1]?.length ?? 1, title: wordsOf(hashes[2] ?? ""), lines: 1 });
    else if (underline && startsParagraph(outline, at)) {
      outline.headings.set(at++, { level: underline[1] ? 1 : 2, title: wordsOf(line), lines: 2 });
    }
  }
  return outline;
}
