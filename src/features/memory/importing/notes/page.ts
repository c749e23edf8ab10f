import { load as loadKnowledge } from "../../../knowledge/index.ts";
import { type Fields, splitFields } from "./fields.ts";
import { plainLine } from "./gist.ts";

/** Lines count from the start of the page's body. */
export interface Section {
  title: string;
  level: number;
  /** Its heading's first line, and the line after that heading. */
  at: number;
  from: number;
  /** Where the next heading starts that is not under this one. */
  to: number;
}

/** A Markdown file, or a part of one. */
export interface Page {
  fields: Fields;
  lines: string[];
  sections: Section[];
  /** The lines that are not code. The others are blank. */
  prose: string[];
}

/** What becomes one memory. */
export interface Note {
  /** Tells it from the others in its file, as `#Testing` does. Empty for a whole file. */
  label: string;
  gist: string;
  content: string;
}

export async function pageOf(text: string): Promise<Page> {
  const { fields, body } = splitFields(text.split(/\r*\n|\r/));
  // After a blank line, a rule at the top is not taken for front matter again.
  const lines = ["", ...body];
  const { headings, fences } = await (await loadKnowledge()).outlineMarkdown(lines);
  const found = [...headings].map(([at, { level, title, lines: own }]) => ({
    title: plainLine(title),
    level,
    at,
    from: at + own,
  }));
  const sections = found.map((one, index) => ({
    ...one,
    to:
      found
        .values()
        .drop(index + 1)
        .find(({ level }) => level <= one.level)?.at ?? lines.length,
  }));
  const prose = [...lines];
  for (const [first, last] of fences) prose.fill("", first, last + 1);
  return { fields, lines, sections, prose };
}

export const textOf = ({ lines }: Page, from = 0, to?: number): string =>
  lines
    .slice(from, to)
    .join("\n")
    .replace(/^\s*\n/, "")
    .trimEnd();

export function textField({ fields }: Page, name: string): string {
  const value = fields.get(name);
  return typeof value === "string" ? value : Array.isArray(value) ? value.join(", ") : "";
}

/** A section as a page of its own, with its heading for the title. */
export function partOf({ lines, sections, prose }: Page, { at: start, to: end }: Section): Page {
  return {
    fields: new Map(),
    lines: lines.slice(start, end),
    prose: prose.slice(start, end),
    sections: sections
      .filter(({ at }) => at >= start && at < end)
      .map((one) => ({ ...one, at: one.at - start, from: one.from - start, to: one.to - start })),
  };
}

export function without(page: Page, parts: Section[]): Page {
  const isKept = (line: number): boolean => !parts.some(({ at, to }) => line >= at && line < to);
  const lines = page.lines.map((line, at) => (isKept(at) ? line : ""));
  return { ...page, fields: new Map(), lines, sections: page.sections.filter(({ at }) => isKept(at)) };
}

/** Numbers the titles that repeat. */
export function labeller(): (title: string) => string {
  const seen = new Map<string, number>();
  return (title) => {
    const count = (seen.get(title) ?? 0) + 1;
    seen.set(title, count);
    return count > 1 ? `#${title} ${count}` : title && `#${title}`;
  };
}
