import { isBlank, type Outline, plainOutline } from "./outline.ts";

/** Listings, literal text, comments, passthroughs and tables, in which nothing is a heading. */
const DELIMITER = /^(?:([-./+])\1{3,}|```|\|={3,})(?=\s*$|(?<=`)\w)/;
const HEADING = /^(={1,6}|#{1,6})[ \t]+(\S.{0,400})$/;

const isAttributeList = (line = ""): boolean => /^\[.*\]\s*$/.test(line);

const wordsOf = (heading: string): string =>
  heading
    .replace(/\[\[[^\]]*\]\]|\s=+\s*$|`\+|\+`|`/g, "")
    .replace(/(?:https?:|link:|xref:)[^\s[]*\[([^\]]*)\]/g, "$1")
    .trim();

export function asciidocOutline(lines: string[]): Outline {
  const outline = plainOutline(lines);
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const [delimiter] = DELIMITER.exec(line) ?? [];
    const [, marks, title = ""] = HEADING.exec(line) ?? [];
    // A heading's anchor and a block's language stand above it.
    let first = at;
    while ((delimiter || marks) && isAttributeList(lines[first - 1])) first--;
    // Under a line of the same length, dashes are the older way to write a heading.
    const above = isBlank(lines[at - 2]) && first === at ? (lines[at - 1]?.trim() ?? "") : "";
    if (/^[\p{L}\d]/u.test(above) && /^([=~^-])\1+$/.test(line) && Math.abs(line.length - above.length) < 2) {
      outline.headings.set(at - 1, { level: "=-~^".indexOf(line.charAt(0)) + 1, title: wordsOf(above), lines: 2 });
    } else if (marks) {
      outline.headings.set(first, { level: marks.length, title: wordsOf(title), lines: at - first + 1 });
    } else if (delimiter) {
      do at++;
      while (at < lines.length && lines[at]?.trimEnd() !== delimiter);
      outline.fences.set(first, at < lines.length ? at : lines.findLastIndex((last) => !isBlank(last)));
    }
  }
  return outline;
}
