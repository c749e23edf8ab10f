import { Parser } from "htmlparser2";
import { startOf } from "../../../core/base/words.ts";
import { mask } from "../../../core/secrets/redaction.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { type Chunk, type Parsed, QUOTE_LIMIT } from "./chunk.ts";
import { cutsOf } from "./cut.ts";
import { lineCounter, type Outline, plainOutline, titleOf } from "./outline.ts";

const UNREAD = "script style template svg noscript nav";
const INLINE = "a abbr b cite code del em font i ins kbd mark q s samp small span strong sub sup time tt u var wbr";
/** The parser's cost for each tag grows with the depth. */
const DEPTH_LIMIT = 5000;

/** The page's visible text, a line for each block and source line, with where in the source each stands. */
function htmlOutline(source: string): (Outline & { spans: [start: number, end: number][] }) | undefined {
  const outline = { ...plainOutline([]), spans: [] as [number, number][] };
  let line = { text: "", start: 0, end: 0 };
  let [depth, unreadDepth, level] = [0, 0, 0];
  let preformattedFrom: number | undefined;

  function endLine(closing = ""): void {
    const { text, start, end } = line;
    line = { text: "", start: 0, end: 0 };
    const shown =
      preformattedFrom === undefined
        ? text.replace(/\s+/g, " ").replace(/¶$/, "").trim()
        : text.replaceAll("\n", " ").trimEnd();
    if (!shown) return;
    const at = outline.lines.length;
    if (closing === "title") outline.title ??= mask(shown);
    if (preformattedFrom !== undefined) outline.fences.set(preformattedFrom, at);
    if (level > 0) outline.headings.set(at, { level, title: mask(shown), lines: 1 });
    outline.lines.push(shown);
    outline.spans.push([start, end]);
  }

  function onEdge(name: string, opens: boolean): void {
    depth += opens ? 1 : -1;
    if (depth > DEPTH_LIMIT) parser.pause();
    if (isAmong(name, UNREAD)) unreadDepth += opens ? 1 : -1;
    if (isAmong(name, "td th")) line.text += " ";
    else if (!isAmong(name, INLINE)) endLine(opens ? "" : name);
    if (name === "pre") preformattedFrom = opens ? outline.lines.length : undefined;
    if (/^h[1-6]$/.test(name)) level = opens ? Number(name[1]) : 0;
  }

  function append(text: string, raw: string, start: number): void {
    line.text += text;
    if (text.trim() === "") return;
    if (line.end === 0) line.start = start + raw.length - raw.trimStart().length;
    line.end = start + raw.trimEnd().length;
  }

  function onText(text: string): void {
    let start = parser.startIndex;
    const raw = source.slice(start, parser.endIndex + 1);
    // An entity differs from its source, and holds no line break of the source's.
    const isVerbatim = raw === text && level === 0;
    for (const part of isVerbatim ? text.split(/(?<=\n)/) : [text]) {
      append(part, isVerbatim ? part : raw, start);
      start += part.length;
      if (isVerbatim && part.endsWith("\n")) endLine();
    }
  }

  const parser: Parser = new Parser({
    onopentagname: (name) => onEdge(name, true),
    onclosetag: (name) => onEdge(name, false),
    ontext: (text) => unreadDepth === 0 && onText(text),
  });
  parser.end(source);
  endLine();
  return depth > DEPTH_LIMIT ? undefined : outline;
}

function quoteOf(source: string, start: number, end: number, text: string): Pick<Chunk, "quote" | "truncated"> {
  const before = source.slice(Math.max(0, start - QUOTE_LIMIT), start).replace(/^.*\n/s, "");
  const [after = ""] = source.slice(end, end + QUOTE_LIMIT).split("\n", 1);
  const own = source.slice(start, end);
  if (before.length + own.length + after.length <= QUOTE_LIMIT)
    return { quote: before + own + after, truncated: false };
  const from = own.length > QUOTE_LIMIT ? Math.max(0, own.indexOf(startOf(text, 24))) : 0;
  return { quote: startOf(own.slice(from), QUOTE_LIMIT), truncated: true };
}

/** Undefined for a page that nests past the limit. */
export function parseHtml(source: string): Parsed | undefined {
  const outline = htmlOutline(source);
  if (!outline) return undefined;
  const shown = outline.lines.join("\n");
  const masked = mask(shown);
  outline.lines = masked.split("\n");
  const [startLineAt, endLineAt] = [lineCounter(source), lineCounter(source)];
  const chunks = cutsOf(outline).map(({ first, last, text, headings }): Chunk => {
    const [start, end] = [outline.spans[first]?.[0] ?? 0, outline.spans[last]?.[1] ?? 0];
    // Tags or entities hid a credential from the mask over the source, so the source cannot be quoted.
    const quoted = masked === shown ? quoteOf(source, start, end, text) : { quote: text, truncated: true };
    const lines = { start_line: startLineAt(start), end_line: endLineAt(end - 1) };
    return { ...lines, ...quoted, headings, text, isMarkup: true, isCode: false, defines: [] };
  });
  return { title: titleOf(outline), chunks };
}
