// Bun's Markdown parser gives no positions, so the few block forms that matter are found line by line.
import { frontMatterOf } from "../../base/front-matter.ts";
import { isBlank, type Outline, plainOutline } from "./outline.ts";

const HEADING_LIMIT = 400;
const FENCE = /^[\s>]{0,40}(?:(?:[-*+]|\d{1,9}[.)]) +)?(`{3,}(?=[^`]*$)|~{3,})/;

function closingLine(lines: string[], opening: number, marks: string): number {
  const closes = new RegExp(`^[\\s>]*${marks[0]}{${marks.length},}\\s*$`);
  let at = opening + 1;
  while (at < lines.length - 1 && !closes.test(lines[at] as string)) at++;
  return Math.min(at, lines.length - 1);
}

function wordsOf(heading: string): string {
  return heading
    .replace(/<\/?(?:a|img|span|code|b|i|em|strong|br|sup)\b[^<>]*>|\{#[\w-]+\}|\s#+\s*$/g, "")
    .replace(/!?\[([^[\]]*)\]\([^()]*\)/g, "$1")
    .replace(/\\(?=[^\w\s]|_)|\*\*|`/g, "")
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
  for (let at = lineCount; at < lines.length; at++) {
    const line = lines[at] as string;
    const marks = FENCE.exec(line)?.[1];
    if (marks) {
      const last = closingLine(lines, at, marks);
      outline.fences.set(at, last);
      at = last;
      continue;
    }
    if (line.length > HEADING_LIMIT) continue;
    const hashes = /^ {0,3}(#{1,6})[ \t]+(\S.*)/.exec(line);
    const underline = /^ {0,3}(?:(=)=+|--+)\s*$/.exec(lines[at + 1] ?? "");
    if (hashes) outline.headings.set(at, { level: hashes[1]?.length ?? 1, title: wordsOf(hashes[2] ?? ""), lines: 1 });
    else if (underline && startsParagraph(outline, at)) {
      outline.headings.set(at++, { level: underline[1] ? 1 : 2, title: wordsOf(line), lines: 2 });
    }
  }
  return outline;
}
