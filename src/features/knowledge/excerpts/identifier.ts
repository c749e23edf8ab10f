// For a query that is one name: its definition, and a line for each use.
import { isComment, linesAt, type Passage, shortened, sizeOf } from "./passage.ts";

/** In characters, for the best definition and for each of the others. */
const ROOM = [400, 100] as const;
const NAME = /^`?(?:[\w$]+(?:\.|::|#))*([A-Za-z_$][\w$]{0,200})(?:\(\))?`?$/;

export interface Use {
  line: number;
  text: string;
}

const folded = (name: string): string => name.replaceAll("_", "").toLowerCase();

export class Identifier {
  /** Whether it cannot be an ordinary word. */
  readonly isDistinctive: boolean;

  private constructor(readonly name: string) {
    this.isDistinctive = /[a-z\d][A-Z]|[A-Z]{2}[a-z]|[^_]_+[^_]/.test(name);
  }

  /** The name as the first passage to define it spells it, where none has it as typed. */
  static in(query: string, passages: Passage[]): Identifier | undefined {
    const typed = NAME.exec(query.trim())?.[1];
    if (!typed) return undefined;
    const asTyped = new Identifier(typed);
    if (!asTyped.isDistinctive) return passages[0]?.defines.includes(typed) ? asTyped : undefined;
    if (passages.some(({ isProse, lines }) => !isProse && asTyped.usesIn(lines, 1).length > 0)) return asTyped;
    const spelt = passages.flatMap(({ defines }) => defines).find((name) => folded(name) === folded(typed));
    return spelt ? new Identifier(spelt) : undefined;
  }

  private readonly columnIn = (line: string): number =>
    line.includes(this.name) ? (line.matchAll(/[\w$]+/g).find(([word]) => word === this.name)?.index ?? -1) : -1;

  usesIn(lines: string[], firstLine: number): Use[] {
    return lines.flatMap((whole, at) => {
      const text = whole.trim();
      const column = this.columnIn(text);
      return column < 0 ? [] : { line: firstLine + at, text: shortened(text, column, 110) };
    });
  }

  /** Its first lines, the start of the comment above them, and the lines that name it again. */
  definitionIn(passage: Passage, isBest: boolean): string | undefined {
    const { lines, defines } = passage;
    const naming = [...lines.keys()].filter(
      (at) => !isComment(lines[at] as string) && this.columnIn(lines[at] as string) >= 0,
    );
    const [opening] = naming;
    if (opening === undefined || !defines.includes(this.name)) return undefined;
    const chosen = new Set(naming.slice(0, isBest ? 5 : 2));
    let left = ROOM[isBest ? 0 : 1] - sizeOf(lines[opening]);
    function take(at: number): boolean {
      left -= sizeOf(lines[at]);
      if (left >= 0) chosen.add(at);
      return left >= 0;
    }
    let comment = opening;
    while (isBest && isComment(lines[comment - 1] ?? "")) comment--;
    // A comment says first what the thing is for.
    const summary = [...lines.keys()].slice(comment, opening).filter((at) => /\w/.test(lines[at] as string));
    summary.slice(0, 2).every(take);
    for (let at = opening + 1; isBest && at < lines.length && take(at); ) at++;
    return linesAt(passage, chosen, this.columnIn);
  }
}
