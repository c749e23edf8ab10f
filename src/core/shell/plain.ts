// Splits the commands that need no parser: words and quotes, joined by pipes and lists. Loading the parser and the
// rules costs about as much as starting the process, and most of what an agent runs is this plain.

import { UNKNOWN } from "./effects.ts";

const NEEDS_PARSER = "$`<>(){#\0";
const HARMLESS_REDIRECTIONS = ["2>&1", "2>/dev/null", ">/dev/null", "2> /dev/null", "> /dev/null"];

const isNameStart = (char = ""): boolean => (char >= "A" && char <= "Z") || (char >= "a" && char <= "z");

function redirectionAt(source: string, at: number): number {
  for (const text of HARMLESS_REDIRECTIONS) {
    if (source.startsWith(text, at) && " ;|&\n".includes(source[at + text.length] ?? " ")) return text.length;
  }
  return 0;
}

/** Each command's words, unquoted, with `~` and globs left and UNKNOWN for a `$NAME`. Undefined for anything else. */
export function plainCommands(source: string): string[][] | undefined {
  const commands: string[][] = [];
  let words: string[] = [];
  let word: string | undefined;
  let quote = "";
  for (let at = 0; at <= source.length; at++) {
    const char = source[at] ?? "\n";
    const redirection = word === undefined && (char === "2" || char === ">") ? redirectionAt(source, at) : 0;
    if (char === quote) quote = "";
    else if (quote === "'") word += char;
    else if (char === "$" && isNameStart(source[at + 1])) word = (word ?? "") + UNKNOWN;
    else if (char === "\\") {
      const next = source[++at] ?? "\n";
      if (next === "\n") return undefined;
      word = (word ?? "") + (quote && !'"\\$`'.includes(next) ? char + next : next);
    } else if (quote) {
      if (char === "$" || char === "`") return undefined;
      word += char;
    } else if (char === "'" || char === '"') {
      quote = char;
      word ??= "";
    } else if (redirection) at += redirection - 1;
    else if (NEEDS_PARSER.includes(char) && !source.startsWith("{}", at)) return undefined;
    else if (" \t\n;|&".includes(char)) {
      if (word !== undefined) words.push(word);
      word = undefined;
      if (char === " " || char === "\t" || words.length === 0) continue;
      commands.push(words);
      words = [];
    } else word = (word ?? "") + char;
  }
  return quote ? undefined : commands;
}
