// The one place that knows the parser.
import { forEachChild, type ParsedScript, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { LIMITS, PastLimit } from "./effects.ts";

export type * from "unbash";
export { forEachChild };

/** A syntax error leaves a partial tree, which is what a shell would get through. Too deep a nesting hides commands. */
export function requireWhole(script: ParsedScript): ParsedScript {
  if (script.errors?.some(({ message }) => /nest|depth/i.test(message))) throw new PastLimit("it is nested too deeply");
  return script;
}

/** The parser reads the rest of the text again at each level, so this is found out before it starts. */
function isFarTooDeep(source: string): boolean {
  let depth = 0;
  for (const [mark] of source.matchAll(/[$<>]\(|\)/g)) {
    depth = mark === ")" ? Math.max(0, depth - 1) : depth + 1;
    if (depth > 2 * LIMITS.nesting) return true;
  }
  return false;
}

export function parseShell(source: string): ParsedScript {
  if (source.length > LIMITS.characters) throw new PastLimit("it is over a million characters long");
  if (isFarTooDeep(source)) throw new PastLimit("it is nested too deeply");
  return requireWhole(parse(source));
}

const isLiteral = (part: WordPart): boolean =>
  part.type === "DoubleQuoted"
    ? part.parts.every(isLiteral)
    : /^(?:Literal|SingleQuoted|AnsiCQuoted|Glob)$/.test(part.type);

/** The words of a line that is one simple command, unquoted, with nothing to expand, assign or redirect. */
export function wordsOfCommand(line: string): string[] | undefined {
  if (isFarTooDeep(line)) return undefined;
  const { commands, errors } = parse(line);
  const { command, background } = commands[0] ?? {};
  if (errors?.length || commands.length > 1 || background || command?.type !== "Command") return undefined;
  const words = [...command.prefix, command.name, ...command.suffix];
  const isPlain = (word?: SyntaxNode): word is Word => word?.type === "Word" && (word.parts ?? []).every(isLiteral);
  return words.every(isPlain) ? words.map(({ value }) => value) : undefined;
}

/** Comments are not in the tree, so they are found in what lies between its words and heredocs. */
export function commentsIn(source: string): string[] {
  const covered: [number, number][] = [];
  const visit = (node: SyntaxNode): void => {
    if (["Word", "Assignment", "HereDocBody", "HereDocDelimiter", "ArithmeticCommand"].includes(node.type)) {
      covered.push([node.pos, node.end]);
    } else forEachChild(node, visit);
  };
  visit(parse(source));
  covered.sort((a, b) => a[0] - b[0]).push([source.length, source.length]);

  const comments: string[] = [];
  let from = 0;
  for (const [start, end] of covered) {
    for (const comment of source.slice(from, start).match(/#.*/g) ?? []) comments.push(comment);
    from = Math.max(from, end);
  }
  return comments;
}
