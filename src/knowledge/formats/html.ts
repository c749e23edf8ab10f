import { Parser } from "htmlparser2";
import { startOf } from "../../base/words.ts";
import { mask } from "../../secrets/credentials.ts";
import { isAmong } from "../../shell/table.ts";
import { type Parsed, QUOTE_LIMIT } from "./chunk.ts";
import { cutsOf } from "./cut.ts";
import { type Outline, plainOutline, titleOf } from "./outline.ts";

const UNREAD = "script style template svg noscript nav";
const INLINE = "a abbr b cite code del em font i ins kbd mark q s samp small span strong sub sup time tt u var wbr";

/** The page's visible text, a block to a line, and for each line where in the source it stands. */
function htmlOutline(source: string): Outline & { spans: [start: number, end: number][] } {
  const outline = { ...plainOutline([]), spans: [] as [number, number][] };
  let block = { text: "", start: 0, end: 0 };
  let unreadDepth = 0;
  let isPreformatted = false;
  let level = 0;

  function endBlock(name: string): void {
    const { text, start, end } = block;
    block = { text: "", start: 0, end: 0 };
    const line = isPreformatted ? text.trimEnd() : text.replace(/\s+/g, " ").replace(/¶$/, "").trim();
    if (!line) return;
    const at = outline.lines.length;
    if (name === "title") outline.title ??= line;
    if (isPreformatted) outline.fences.set(at, at);
    if (level > 0) outline.headings.set(at, { level, title: line, lines: 1 });
    outline.lines.push(line);
    outline.spans.push([start, end]);
  }

  function onEdge(name: string, opens: boolean): void {
    if (isAmong(name, UNREAD)) unreadDepth += opens ? 1 : -1;
    if (isAmong(name, "td th")) block.text += " ";
    else if (!isAmong(name, INLINE)) endBlock(opens ? "" : name);
    if (name === "pre") isPreformatted = opens;
    if (/^h[1-6]$/.test(name)) level = opens ? Number(name[1]) : 0;
  }

  const parser: Parser = new Parser({
    onopentagname: (name) => onEdge(name, true),
    onclosetag: (name) => onEdge(name, false),
    ontext(text) {
      if (unreadDepth > 0) return;
      block.text += text;
      if (text.trim() === "") return;
      const raw = source.slice(parser.startIndex, parser.endIndex + 1);
      if (block.end === 0) block.start = parser.startIndex + raw.length - raw.trimStart().length;
      block.end = parser.startIndex + raw.trimEnd().length;
    },
  });
  parser.end(source);
  endBlock("");
  return outline;
}

/** Gives the line at each offset, for offsets that mostly rise. */
function lineCounter(source: string): (offset: number) => number {
  let [at, line] = [0, 1];
  return (offset) => {
    for (; at < offset; at++) if (source[at] === "\n") line++;
    for (; at > offset; at--) if (source[at - 1] === "\n") line--;
    return line;
  };
}

export function parseHtml(source: string): Parsed {
  const outline = htmlOutline(source);
  const lineAt = lineCounter(source);
  let cited = { start: -1, end: -1, start_line: 1, end_line: 1, quote: "", truncated: false };

  function citationOf(start: number, end: number): typeof cited {
    // The parts of one long block share its citation.
    if (start === cited.start && end === cited.end) return cited;
    const before = source.slice(Math.max(0, start - QUOTE_LIMIT), start).replace(/^.*\n/s, "");
    const [after = ""] = source.slice(end, end + QUOTE_LIMIT).split("\n", 1);
    const truncated = before.length + (end - start) + after.length > QUOTE_LIMIT;
    const own = startOf(source.slice(start, end), QUOTE_LIMIT);
    const quote = truncated ? own : before + own + after;
    cited = { start, end, start_line: lineAt(start), end_line: lineAt(end - 1), quote, truncated };
    return cited;
  }

  const chunks = cutsOf(outline).map(({ first, last, text, headings }) => {
    const { start_line, end_line, quote, truncated } = citationOf(
      outline.spans[first]?.[0] ?? 0,
      outline.spans[last]?.[1] ?? 0,
    );
    return {
      start_line,
      end_line,
      quote,
      truncated,
      headings,
      text: mask(text),
      isMarkup: true,
      isCode: false,
      defines: [],
    };
  });
  return { title: titleOf(outline), chunks };
}
