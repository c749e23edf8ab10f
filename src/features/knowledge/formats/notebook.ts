// A Jupyter notebook is read by cell. Outputs and pictures are left out.
import { findNodeAtLocation, type Node, parseTree } from "jsonc-parser";
import { mask } from "../../../core/secrets/redaction.ts";
import { type Chunk, type Parsed, QUOTE_LIMIT } from "./chunk.ts";
import { codeOutline } from "./code.ts";
import { markdownOutline } from "./markdown.ts";
import { type Heading, lineCounter } from "./outline.ts";
import { chunksOf } from "./text.ts";

/** A line of the file that holds part of a cell's text and nothing else. */
const SOURCE_LINE = /^\s*(?:"(?:source|input)": ?\[?)?"(?:[^"\\]|\\.)*"\]?,?$/;
const INLINE_PICTURE = /data:[\w/+.-]+;base64,[\w+/=]+/g;

const childrenAt = (node: Node, key: string): Node[] => findNodeAtLocation(node, [key])?.children ?? [];

function stringAt(node: Node, ...path: string[]): string | undefined {
  const found = findNodeAtLocation(node, path);
  return found?.type === "string" ? found.value : undefined;
}

/** A cell's text, and for each of its lines where in the file the string that starts it stands. */
function sourceOf(cell: Node): { text: string; offsets: number[] } {
  const source = findNodeAtLocation(cell, ["source"]) ?? findNodeAtLocation(cell, ["input"]);
  const strings = (source?.children ?? [source]).filter((node): node is Node => node?.type === "string");
  const offsets: number[] = [];
  let text = "";
  let isAtLineStart = true;
  for (const { value, offset } of strings) {
    for (const part of (value as string).match(/[^\n]*\n|[^\n]+/g) ?? []) {
      if (isAtLineStart) offsets.push(offset);
      isAtLineStart = part.endsWith("\n");
    }
    text += value;
  }
  return { text: text.replaceAll("\r\n", "\n").replaceAll("\0", "").toWellFormed(), offsets };
}

function treeOf(json: string): Node | undefined {
  try {
    return parseTree(json);
  } catch {
    // It nests deeper than the stack allows.
    return undefined;
  }
}

/** Undefined for a file that is no notebook. */
export function parseNotebook(json: string): Parsed | undefined {
  const tree = treeOf(json);
  // Before version 4 the cells lay in worksheets.
  const sheets = tree ? [tree, ...childrenAt(tree, "worksheets")] : [];
  if (!tree || !sheets.some((sheet) => findNodeAtLocation(sheet, ["cells"]))) return undefined;
  const ending = stringAt(tree, "metadata", "language_info", "file_extension") ?? ".py";
  const [fileLines, lineAt] = [json.split("\n"), lineCounter(json)];
  const chunks: Chunk[] = [];
  let above: Heading[] = [];
  let title: string | undefined;

  for (const [at, cell] of sheets.flatMap((sheet) => childrenAt(sheet, "cells")).entries()) {
    const { text, offsets } = sourceOf(cell);
    const shown = mask(text.replace(INLINE_PICTURE, ""));
    const isCode = stringAt(cell, "cell_type") === "code";
    const lines = shown.split("\n");
    const outline = isCode ? codeOutline(lines, `cell${ending}`) : markdownOutline(lines);
    for (const chunk of chunksOf(outline)) {
      for (let line = chunk.start_line - 1; !isCode && line < chunk.end_line; line++) {
        const heading = outline.headings.get(line);
        if (heading) above = [...above.filter(({ level }) => level < heading.level), heading];
        title ??= heading?.title;
      }
      const start_line = lineAt(offsets[chunk.start_line - 1] ?? cell.offset);
      const end_line = lineAt(offsets[chunk.end_line - 1] ?? cell.offset);
      const cited = fileLines.slice(start_line - 1, end_line);
      const isQuotable =
        shown === text &&
        cited.reduce((sum, line) => sum + line.length + 1, 0) <= QUOTE_LIMIT &&
        cited.every((line) => SOURCE_LINE.test(line));
      chunks.push({
        ...chunk,
        start_line,
        end_line,
        page: at + 1,
        headings: [...above.map((heading) => heading.title), ...(isCode ? chunk.headings : [])],
        quote: isQuotable ? cited.join("\n") : chunk.text,
        truncated: !isQuotable,
        isMarkup: true,
      });
    }
  }
  return { title, chunks };
}
