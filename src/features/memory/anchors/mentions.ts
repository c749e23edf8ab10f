// The parts of a file that a memory quotes or names, and whether they still stand.
import { type Run, Tokens, tokensIn } from "./tokens.ts";

/** What is on more lines than this is watched only for being there, and where it is defined. */
const FEW_LINES = 5;
/** Most edits to a longer definition have nothing to do with what was said of it. */
const SHORT_BODY = 15;
/** Fewer tokens than this match a line by chance. */
const SHORTEST_QUOTE = 4;
const NEIGHBOURS = 2;
const MOST_WATCHED = 80;

const IDENTIFIER = /[a-z][A-Z]|[A-Za-z]_[A-Za-z]/;
const DECLARING = "const|let|var|val|function|func|fun|fn|def|class|type|interface|enum|struct|define";

/** Whole lines, with the hashes of the tokens around them. */
interface Passage {
  run: Run;
  before: number;
  after: number;
  /** A quoted passage must also stay beside one of its neighbours. */
  isQuoted: boolean;
  copies: number;
}

export interface Mentions {
  present: Run[];
  /** Names that the file did not have. */
  absent: Run[];
  passages: Passage[];
}

const runOf = (text: string): Run => new Tokens([text]).run();

function copiesOf(file: Tokens, { run, before, after, isQuoted }: Omit<Passage, "copies">): number {
  return file.placesOf(run).filter((from) => {
    const to = from + run[1];
    const isSameBefore = file.run(from - NEIGHBOURS, from)[0] === before;
    const isSameAfter = file.run(to, to + NEIGHBOURS)[0] === after;
    // Other tokens on its line are an addition, unless they were its neighbours and a formatter joined the lines.
    const isWhole = (isSameBefore || file.starts.includes(from)) && (isSameAfter || file.starts.includes(to));
    return isWhole && (!isQuoted || isSameBefore || isSameAfter);
  }).length;
}

function passageOf(file: Tokens, first: number, last: number, isQuoted: boolean): Passage {
  const [from, to] = [file.starts[first] as number, file.starts[last + 1] as number];
  const [[before], [after]] = [file.run(from - NEIGHBOURS, from), file.run(to, to + NEIGHBOURS)];
  const passage = { run: file.run(from, to), before, after, isQuoted };
  return { ...passage, copies: copiesOf(file, passage) };
}

/** The lines that hold one of its spans in backticks or quotation marks, or that it repeats whole. */
function quotesIn(file: Tokens, text: string): { spans: string[]; lines: number[] } {
  const spans = [...new Set(text.match(/`[^`\n]{1,400}`|"[^"\n]{1,400}"/g))]
    .filter((span) => tokensIn(span).length >= (span.startsWith("`") ? 2 : 3))
    .slice(0, MOST_WATCHED)
    .filter((span) => file.placesOf(runOf(span)).length > 0);
  const ofSpans = spans.flatMap((span) => {
    const run = runOf(span);
    const places = file.placesOf(run);
    return places.length > FEW_LINES ? [] : places.flatMap((at) => [file.lineAt(at), file.lineAt(at + run[1] - 1)]);
  });
  const said = tokensIn(text);
  const [words, whole] = [new Set(said), ` ${said.join(" ")} `];
  const repeated = [...file.byLine.entries()].filter(
    ([, line]) =>
      line.length >= SHORTEST_QUOTE && line.every((token) => words.has(token)) && whole.includes(` ${line.join(" ")} `),
  );
  const ofLines = [...Map.groupBy(repeated, ([, line]) => line.join(" ")).values()].flatMap((copies) =>
    copies.length > FEW_LINES ? [] : copies.map(([at]) => at),
  );
  return { spans, lines: [...new Set([...ofSpans, ...ofLines])].sort((a, b) => a - b) };
}

/** Identifiers, and the words in backticks of what is no quotation from this file. */
function namesIn(text: string, quoted: string[]): string[] {
  const spans = (text.match(/`[^`\n/]{1,200}`/g) ?? []).filter((span) => !quoted.includes(span));
  return [
    ...new Set([
      ...spans.flatMap((span) => span.match(/[A-Za-z]\w{3,}/g) ?? []),
      ...(text.match(/\w+/g) ?? []).filter((word) => IDENTIFIER.test(word) || /^[A-Z]{4,}$/.test(word)),
    ]),
  ];
}

/** Told by the shape of the line: a declaration, an assignment, a key with a plain value, or a method's head. */
const definitionOf = (name: string): RegExp =>
  new RegExp(
    `\\b(?:${DECLARING})\\s+(?:\\([^)]*\\)\\s*)?${name}\\b|` +
      `^[\\s\\w.#"'-]*\\b${name}["']?\\s*(?:(?::[^=,]*)?=(?![=>])|:\\s*(?:[\\d"'[{-]|true|false)|\\(.*\\)[^(]*\\{\\s*$)`,
  );

/** The last of the lines that are indented under this one, if they are few. */
function endOfBody(lines: string[], head: number): number {
  const depthOf = (line = ""): number => line.search(/\S/);
  const isInside = (line: string): boolean =>
    depthOf(line) < 0 || depthOf(line) > depthOf(lines[head]) || /^\s*(?:\).*[{:]|\{)\s*$/.test(line);
  const next = lines.slice(head + 1, head + SHORT_BODY + 2);
  const length = next.findIndex((line) => !isInside(line));
  return head + (length >= 0 ? length : next.length > SHORT_BODY ? 0 : next.length);
}

export function mentionsIn(lines: string[], text: string): Mentions {
  const file = new Tokens(lines);
  const quotes = quotesIn(file, text);
  const holding = new Map(namesIn(text, quotes.spans).map((name): [string, number[]] => [name, []]));
  for (const [at, line] of file.byLine.entries()) for (const token of new Set(line)) holding.get(token)?.push(at);

  const blocks: [first: number, last: number, isQuoted: boolean][] = [];
  for (const line of quotes.lines) {
    const open = blocks.at(-1);
    if (open && file.starts[open[1] + 1] === file.starts[line]) open[1] = line;
    else blocks.push([line, line, true]);
  }
  const numbers = new Set(text.match(/\b\d+\b/g));
  const named = [...holding].filter(([, own]) => own.length > 0).slice(0, MOST_WATCHED);
  for (const [name, own] of named) {
    const definition = definitionOf(name);
    const defining = own.filter((at) => definition.test((lines[at] as string).slice(0, 300)));
    const valued = own.filter((at) => file.byLine[at]?.some((token) => numbers.has(token)));
    const watched = [own, defining, valued].flatMap((some) => (some.length > FEW_LINES ? [] : some));
    for (const at of new Set(watched)) blocks.push([at, at === defining[0] ? endOfBody(lines, at) : at, false]);
  }
  const unknown = [...holding].flatMap(([name, own]) => (own.length === 0 && IDENTIFIER.test(name) ? name : []));
  return {
    present: [...quotes.spans, ...named.map(([name]) => name)].map(runOf),
    absent: unknown.slice(0, MOST_WATCHED).map(runOf),
    passages: blocks.slice(0, MOST_WATCHED).map((block) => passageOf(file, ...block)),
  };
}

/** The file is cut into tokens only if there is something to look for. */
export const stillStand = ({ present, absent, passages }: Mentions, file: () => Tokens): boolean =>
  present.every((run) => file().placesOf(run).length > 0) &&
  absent.every((run) => file().placesOf(run).length === 0) &&
  passages.every((passage) => copiesOf(file(), passage) >= passage.copies);
