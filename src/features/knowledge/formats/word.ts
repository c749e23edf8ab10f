// A Word document is a zip of XML parts. Its text is read with a line for each paragraph or table row.
import { unzipSync } from "fflate";
import { Parser } from "htmlparser2";
import { mask } from "../../../core/secrets/redaction.ts";
import { isAmong } from "../../../core/shell/table.ts";
import type { Parsed } from "./chunk.ts";
import { plainOutline, titleOf } from "./outline.ts";
import { chunksOf } from "./text.ts";

const PART = /^word\/(document|styles|footnotes|endnotes)\d*\.xml$/;
/** No more is unpacked than a part states. The packed size bounds the time that a false statement can cost. */
const [UNPACKED_LIMIT, PACKED_LIMIT] = [64 * 1024 * 1024, 4 * 1024 * 1024];
/** A second copy of a drawing for older readers, text that was moved away, and formatting before a tracked change. */
const UNREAD = "Fallback moveFrom pPrChange";
/** The parser's cost for each tag grows with the depth. */
const DEPTH_LIMIT = 500;
/** The outline level that Word gives to ordinary text. */
const BODY_LEVEL = 9;

interface Paragraph {
  text: string;
  /** From 0, for a heading. */
  level?: number;
  isNote?: boolean;
}

interface Reader {
  open(name: string, attributes: Record<string, string>): void;
  close?(name: string): void;
  text?(text: string): void;
}

function partsOf(bytes: Uint8Array): Map<string, string> {
  const kinds = new Map<string, string>();
  const files = unzipSync(bytes, {
    filter({ name, size, originalSize }) {
      const kind = PART.exec(name)?.[1];
      if (!kind || kinds.has(kind)) return false;
      if (size > PACKED_LIMIT || originalSize > UNPACKED_LIMIT) throw new RangeError(`${name} is too large.`);
      kinds.set(kind, name);
      return true;
    },
  });
  return new Map([...kinds].map(([kind, name]) => [kind, new TextDecoder().decode(files[name])]));
}

/** Names come without their prefix. */
function readXml(xml: string, reader: Reader): void {
  const local = (name: string): string => name.slice(name.indexOf(":") + 1);
  let [depth, unreadDepth] = [0, 0];
  const parser = new Parser(
    {
      onopentag(name, attributes) {
        if (++depth > DEPTH_LIMIT) throw new RangeError("It nests too deep.");
        if (unreadDepth > 0 || isAmong(local(name), UNREAD)) unreadDepth++;
        else reader.open(local(name), attributes);
      },
      onclosetag(name) {
        depth--;
        if (unreadDepth > 0) unreadDepth--;
        else reader.close?.(local(name));
      },
      ontext: (text) => reader.text?.(text),
    },
    { xmlMode: true },
  );
  parser.end(xml);
}

/** By the style's id, which differs with Word's language, whereas its name does not. */
function headingLevels(styles: string): Map<string, number> {
  const levels = new Map<string, number>();
  let id = "";
  readXml(styles, {
    open(name, { "w:styleId": styleId = "", "w:val": value = "" }) {
      if (name === "style") id = styleId;
      else if (name === "name" && /^heading \d$/i.test(value)) levels.set(id, Number(value.at(-1)) - 1);
      else if (name === "name" && value === "Title") levels.set(id, -1);
      else if (name === "basedOn" && levels.has(value) && !levels.has(id)) levels.set(id, levels.get(value) as number);
      else if (name === "outlineLvl") levels.set(id, Number(value));
    },
  });
  return levels;
}

function paragraphsOf(xml: string, levels: Map<string, number>): Paragraph[] {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph = { text: "" };
  let [isInText, rowDepth] = [false, 0];
  function end(): void {
    const text = current.text.replace(/[\s\0]+/g, " ").trim();
    if (/[^ |]/.test(text)) paragraphs.push({ ...current, text: text.replace(/ \|$/, "") });
    current = { text: "" };
  }
  readXml(xml, {
    open(name, { "w:val": value = "" }) {
      isInText = name === "t";
      if (name === "tr") rowDepth++;
      else if (isAmong(name, "tab br cr p")) current.text += " ";
      else if (name === "noBreakHyphen") current.text += "-";
      else if (rowDepth > 0) return;
      else if (name === "outlineLvl") current.level = Number(value);
      else if (name === "pStyle") current.level = levels.get(value) ?? Number(/^Heading(\d)$/.exec(value)?.[1]) - 1;
    },
    close(name) {
      isInText = false;
      if (name === "tc") current.text += " |";
      else if (name === "tr" ? --rowDepth === 0 : name === "p" && rowDepth === 0) end();
    },
    text(text) {
      if (isInText) current.text += text;
    },
  });
  return paragraphs;
}

/** Undefined for a file that is encrypted, broken or past the limits. */
function paragraphsIn(bytes: Uint8Array): Paragraph[] | undefined {
  try {
    const parts = partsOf(bytes);
    const levels = headingLevels(parts.get("styles") ?? "");
    const [body = [], ...others] = ["document", "footnotes", "endnotes"].map((kind) =>
      paragraphsOf(parts.get(kind) ?? "", levels),
    );
    const notes = others.flat().map(({ text }) => ({ text, isNote: true }));
    return parts.has("document") ? [...body, ...notes] : undefined;
  } catch {
    return undefined;
  }
}

export function parseWord(bytes: Uint8Array): Parsed | undefined {
  const paragraphs = paragraphsIn(bytes);
  if (!paragraphs) return undefined;
  const outline = plainOutline(mask(paragraphs.map(({ text }) => text.toWellFormed()).join("\n")).split("\n"));
  for (const [at, { level = BODY_LEVEL }] of paragraphs.entries()) {
    if (level < BODY_LEVEL) outline.headings.set(at, { level: level + 2, title: outline.lines[at] ?? "", lines: 1 });
  }
  const title = titleOf(outline);
  outline.headings.set(
    paragraphs.findIndex(({ isNote }) => isNote),
    { level: 2, title: "Notes", lines: 0 },
  );
  return { title, chunks: chunksOf(outline) };
}
