import { indentOf, isBlank, type Outline, plainOutline } from "./outline.ts";

const isAdornment = (line = ""): boolean => /^([=\-~^"'`#*+:._])\1{2,200}\s*$/.test(line);
const opensLiteral = (line: string): boolean =>
  /^\s*\.\. (?:code|code-block|sourcecode)::/.test(line) || (line.endsWith("::") && !/^\s*\.\. /.test(line));

function lastIndentedBelow(lines: string[], opening: number): number {
  const indent = indentOf(lines[opening] as string);
  let last = opening;
  for (let at = opening + 1; at < lines.length; at++) {
    if (isBlank(lines[at])) continue;
    if (indentOf(lines[at] as string) <= indent) break;
    last = at;
  }
  return last;
}

/** A heading's level is the order in which its style of adornment first appears. */
export function rstOutline(lines: string[]): Outline {
  const outline = plainOutline(lines);
  const styles: string[] = [];
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    const overlines = isAdornment(line) ? 1 : 0;
    const [title = "", underline = ""] = lines.slice(at + overlines, at + overlines + 2);
    const isTitle = !isBlank(title) && !isAdornment(title) && (overlines === 1 || indentOf(title) === 0);
    if (isTitle && isAdornment(underline) && isBlank(lines[at - 1])) {
      const style = `${overlines}${underline[0]}`;
      if (!styles.includes(style)) styles.push(style);
      const words = title.replace(/:\w+:(?=`)|`/g, "").trim();
      outline.headings.set(at, { level: styles.indexOf(style) + 1, title: words, lines: overlines + 2 });
      at += overlines + 1;
    } else if (opensLiteral(line)) {
      const last = lastIndentedBelow(lines, at);
      outline.fences.set(at, last);
      at = last;
    }
  }
  return outline;
}
