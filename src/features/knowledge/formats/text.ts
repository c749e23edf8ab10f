import { frontMatterOf } from "../../../core/base/front-matter.ts";
import { asciidocOutline } from "./asciidoc.ts";
import { type Chunk, type Parsed, QUOTE_LIMIT } from "./chunk.ts";
import { codeOutline } from "./code.ts";
import { cutsOf } from "./cut.ts";
import { opensWithDefinition } from "./line-shapes.ts";
import { markdownOutline } from "./markdown.ts";
import { type Outline, plainOutline, titleOf } from "./outline.ts";
import { rstOutline } from "./rst.ts";

const OUTLINES = {
  markdown: markdownOutline,
  rst: rstOutline,
  asciidoc: asciidocOutline,
  code: codeOutline,
  text: plainOutline,
};

export function chunksOf(outline: Outline): Chunk[] {
  return cutsOf(outline).map(({ first, last, text, headings, defines }) => {
    const whole = outline.lines.slice(first, last + 1).join("\n");
    const quote = whole.length <= QUOTE_LIMIT ? whole : text;
    const isCode = outline.definitions !== undefined || opensWithDefinition(text);
    return {
      start_line: first + 1,
      end_line: last + 1,
      headings,
      text,
      quote,
      truncated: quote !== whole,
      isCode,
      defines,
    };
  });
}

/** Read from the lines themselves, since YAML would take a blob id such as 1234e56 for a number. */
function sourceOf(lines: string[]): Parsed["source"] {
  const head = lines.slice(0, frontMatterOf(lines).lineCount).join("\n");
  const field = (name: string): string | undefined =>
    new RegExp(`^(?:rutter|zikaron)-${name}:[ \\t]*(["']?)(\\S.{0,1000}?)\\1(?: +#.*| *)$`, "im").exec(head)?.[2];
  const path = field("source");
  return path ? { path, blob: field("source-blob")?.toLowerCase() } : undefined;
}

/** A script need have no ending. */
function plainFormat(text: string, lines: string[]): keyof typeof OUTLINES {
  if (text.startsWith("#!") || opensWithDefinition(text)) return "code";
  if (/^(?:\[.*\]\n)?={1,3} [^=\n]+\n/.test(text)) return "asciidoc";
  return /^(?:={3,}|-{3,})\s*$/.test(lines[1] ?? "") ? "rst" : "text";
}

export function parseText(text: string, format: keyof typeof OUTLINES, path = ""): Parsed {
  const lines = text.split("\n");
  const outline = OUTLINES[format === "text" ? plainFormat(text, lines) : format](lines, path);
  return { title: titleOf(outline), chunks: chunksOf(outline), source: sourceOf(lines) };
}
