// The part of a passage that bears on a question: for code some lines, and for prose a run of whole sentences.
import { termsOf } from "../../../core/retrieval/terms.ts";
import { unescaped } from "../wording.ts";
import { isComment, linesAt, type Passage, shortened, sizeOf } from "./passage.ts";

/** In characters, for the best result and for each of the others. The best prose is as a rule shown whole. */
const ROOM = { code: [360, 130], prose: [900, 220] } as const;
const QUERY_LIMIT = 2000;
/** After a sentence or a paragraph, and before a list's item or a table's row. */
const BREAK = /(?<=[.!?]\s)(?=[^a-z\s])|(?<=。|\n\n)|(?<=\n)(?=[ \t]{0,20}(?:[-*|>] |\d+\. ))/;

export class Question {
  private readonly terms: Set<string>;

  constructor(query: string) {
    this.terms = new Set(termsOf(query.slice(0, QUERY_LIMIT)));
  }

  excerptOf(passage: Passage, isBest: boolean): string {
    const room = ROOM[passage.isProse ? "prose" : "code"][isBest ? 0 : 1];
    return passage.isProse ? this.sentencesOf(passage.lines.join("\n"), room) : this.linesOf(passage, room);
  }

  private termsIn(text: string): string[] {
    return [...new Set(termsOf(unescaped(text)))].filter((term) => this.terms.has(term));
  }

  private readonly columnIn = (line: string): number =>
    line.matchAll(/\S+/g).find(([word]) => this.termsIn(word).length > 0)?.index ?? 0;

  private linesOf(passage: Passage, room: number): string {
    const { lines, defines } = passage;
    const held = lines.map((line) => this.termsIn(line));
    // A term that stands all over the passage says little about any one line.
    const weights = new Map(
      [...Map.groupBy(held.flat(), (term) => term)].map(([term, all]) => [term, 1 / Math.sqrt(all.length)]),
    );
    const worthOf = (at: number): number => held[at]?.reduce((sum, term) => sum + (weights.get(term) ?? 0), 0) ?? 0;
    const chosen = new Set<number>();
    let left = room;
    function take(at: number): void {
      chosen.add(at);
      left -= sizeOf(lines[at]);
      for (const term of held[at] ?? []) weights.set(term, (weights.get(term) ?? 0) / 4);
    }
    const best = (): number | undefined =>
      [...lines.keys()].filter((at) => !chosen.has(at) && worthOf(at) > 0).sort((a, b) => worthOf(b) - worthOf(a))[0];

    const [name] = defines;
    const opening = Math.max(
      0,
      lines.findIndex((line) => !isComment(line) && line.includes(name || " ")),
    );
    const first = best() ?? opening;
    take(first);
    if (name && !chosen.has(opening)) take(opening);
    for (let at = best(); at !== undefined && sizeOf(lines[at]) <= left; at = best()) take(at);
    // What follows the best line is what it announces or leads to.
    for (let at = first + 1; at < lines.length && sizeOf(lines[at]) <= left; at++) if (!chosen.has(at)) take(at);
    return linesAt(passage, chosen, this.columnIn);
  }

  private sentencesOf(text: string, room: number): string {
    if (text.length <= 1.3 * room) return text;
    // The result's first line has the heading.
    const parts = text
      .replace(/^(?:[#=]{1,6} .*\n+)+(?=.)/, "")
      .split(BREAK)
      .flatMap((part) => (part.length > 2 * room ? part.split(/(?<=\n)/) : part));
    const held = parts.map((part) => this.termsIn(part));
    const runs = parts.map((part, from) => {
      let [to, size] = [from + 1, part.length];
      while (size + (parts[to]?.length ?? room + 1) <= room) size += parts[to++]?.length ?? 0;
      const worth = new Set(held.slice(from, to).flat()).size + (held[from]?.length ?? 0) / 100;
      return { from, to, worth: part.trim() ? worth : -1 };
    });
    const { from, to } = runs.reduce((best, run) => (run.worth > best.worth ? run : best));
    const run = parts.slice(from, to).join("").trim();
    const shown = shortened(run, run.length > 2 * room ? this.columnIn(run) : 0, 2 * room);
    return `${from > 0 ? "… " : ""}${shown}${to < parts.length ? " …" : ""}`;
  }
}
