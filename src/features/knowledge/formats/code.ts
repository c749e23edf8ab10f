import { type Definition, fullName, isRoutine } from "../../../core/syntax/model.ts";
import { definitionsOf } from "../../../core/syntax/parse.ts";
import { shapeOutline } from "./line-shapes.ts";
import { type Outline, plainOutline } from "./outline.ts";

/** Constants, fields and signatures are too small to stand alone, and a function keeps what it holds. */
function isSection({ kind, parent, line, lastLine }: Definition): boolean {
  if (kind === "value" || kind === "field" || kind === "declaration") return false;
  for (let above = parent; above; above = above.parent) if (isRoutine(above)) return false;
  return lastLine > line || (kind !== "macro" && parent?.kind !== "interface" && parent?.kind !== "type");
}

const onlyCloses = (line: string): boolean => /^[\s)\]};,]*(?:end\s*)?$|^\s*(?:public|private|protected):/.test(line);

function outlineOf(lines: string[], all: Definition[]): Outline {
  const outline = { ...plainOutline(lines), definitions: new Map<number, string[]>() };
  const { headings, definitions } = outline;
  for (const one of all) {
    if (one.kind === "extension" || (one.kind === "field" && one.isLocal)) continue;
    definitions.getOrInsert(one.line - 1, []).push(one.name, ...(one.owner ? [fullName(one)] : []));
  }
  const open: Definition[] = [];
  const closeBefore = (offset: number, nextLine: number): void => {
    for (let last = open.at(-1); last && last.end <= offset; last = open.at(-1)) {
      let at = last.lastLine;
      while (at < nextLine && onlyCloses(lines[at] as string)) at++;
      if (at < nextLine) headings.set(at, { level: open.length, title: "", lines: 0 });
      open.pop();
    }
  };
  for (const section of all.filter(isSection)) {
    const first = section.firstLine - 1;
    closeBefore(section.start, first);
    const title = open.at(-1)?.name === section.owner ? section.name : fullName(section);
    open.push(section);
    if (!headings.has(first)) headings.set(first, { level: open.length, title, lines: 0 });
  }
  closeBefore(Infinity, lines.length);
  return outline;
}

/** Each function, method or type is a section, from the comments and decorators above it. */
export function codeOutline(lines: string[], path: string): Outline {
  const definitions = definitionsOf(path, lines.join("\n"));
  return definitions ? outlineOf(lines, definitions) : shapeOutline(lines);
}
