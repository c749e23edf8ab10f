// Names are found in the text once its comments and strings are blanked, which is ten times as fast as asking for nodes.
import type { Definition, Language, Reference } from "./model.ts";

const WORD = /[\p{L}\p{N}_$]/u;
const LINKS_LIMIT = 8;
const BRACKETS_LIMIT = 4000;
const CALL = /[?!]?(?:\?\.)?(?:(?:::)?<(?:[^<>()=;&|]|<[^<>()=;]*>){0,200}>)?[ \t]*\(/y;

export function isWordAt(code: string, at: number): boolean {
  const unit = code.charCodeAt(at);
  if (unit > 127) return WORD.test(code.charAt(at));
  return ((unit | 32) >= 97 && (unit | 32) <= 122) || (unit >= 48 && unit <= 57) || unit === 95 || unit === 36;
}

function beforeSpace(code: string, end: number): number {
  let at = end;
  while (at > 0 && code.charCodeAt(at - 1) <= 32) at--;
  return at;
}

/** Where the bracket that closes just before `end` opens. */
function opening(code: string, end: number): number | undefined {
  for (let at = end - 1, depth = 0; at >= 0 && at > end - BRACKETS_LIMIT; at--) {
    if (")]}".includes(code.charAt(at))) depth++;
    else if ("([{".includes(code.charAt(at)) && --depth === 0) return at;
  }
  return undefined;
}

/** The chain of names that leads up to `at`, as `Reference.qualifier` has it. */
export function qualifierAt(code: string, at: number, { separators }: Language): string | undefined {
  const links: string[] = [];
  for (let start = code[at - 1] === "#" ? at - 1 : at; links.length < LINKS_LIMIT; ) {
    let end = beforeSpace(code, start);
    const separator = separators.find((one) => code.endsWith(one, end));
    if (!separator || code.endsWith("..", end)) return links.length > 0 ? links.join(".") : undefined;
    end = beforeSpace(code, end - separator.length);
    let suffix = "";
    while (code[end - 1] === ")" || code[end - 1] === "]" || code[end - 1] === "}") {
      const open = opening(code, end);
      if (open === undefined) break;
      // A Go type assertion reads as a value of that type.
      const asserted = code[open - 1] === "." && /^\(\*?([\w.]+)\)$/.exec(code.slice(open, end))?.[1];
      if (asserted) return [`${asserted}()`, ...links].join(".");
      suffix = `${code[open] === "[" ? "[]" : "()"}${suffix}`;
      end = open;
    }
    if (suffix && code[end - 1] === ">")
      end -= /<[^()=;]*>$/.exec(code.slice(Math.max(0, end - 80), end))?.[0].length ?? 0;
    for (start = end; isWordAt(code, start - 1) || code[start - 1] === "#"; ) start--;
    // PHP starts a name in the global namespace with a separator.
    if (start === end && separator === "\\") return links.length > 0 ? links.join(".") : undefined;
    if (start === end) break;
    links.unshift(code.slice(start, end) + suffix);
  }
  return ["?", ...links].join(".");
}

/** The last of a rising list that is no greater than `value`, or -1. */
export function lastUpTo(length: number, valueAt: (index: number) => number, value: number): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueAt(middle) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export class References {
  private readonly lineStarts = [0];
  private readonly defined: Set<number>;

  constructor(
    private readonly code: string,
    private readonly language: Language,
    private readonly definitions: Definition[],
  ) {
    for (let at = code.indexOf("\n"); at >= 0; at = code.indexOf("\n", at + 1)) this.lineStarts.push(at + 1);
    this.defined = new Set(
      definitions.flatMap(({ isUse, nameAt }) => (isUse ? [] : nameAt + Number(code[nameAt] === "#"))),
    );
  }

  /** Every name but the keywords, or those between two offsets. */
  all(start = 0, end: number = this.code.length): Reference[] {
    const keywords = new Set(this.language.keywords.split(" "));
    const found: Reference[] = [];
    for (let at = start; at < end; at++) {
      const from = at;
      while (isWordAt(this.code, at)) at++;
      if (at === from || this.defined.has(from)) continue;
      const name = this.code.slice(from, at);
      if (
        /^\d/.test(name) ||
        (name === "$" && this.code[at] !== "(") ||
        (keywords.has(name) && this.code[from - 1] !== ".")
      )
        continue;
      found.push(this.at(from, name));
    }
    return found;
  }

  to(name: string): Reference[] {
    const { code } = this;
    const found: Reference[] = [];
    for (let at = name ? code.indexOf(name) : -1; at >= 0; at = code.indexOf(name, at + name.length)) {
      const isWhole = !isWordAt(code, at - 1) && !isWordAt(code, at + name.length);
      if (isWhole && !this.defined.has(at)) found.push(this.at(at, name));
    }
    return found;
  }

  /** The innermost definition around an offset. */
  around(at: number): Definition | undefined {
    const { definitions } = this;
    let within = definitions[lastUpTo(definitions.length, (index) => definitions[index]?.start ?? 0, at)];
    while (within && within.end <= at) {
      const { parent, end } = within;
      // A field that a method sets has the class as its parent, but stands in the method.
      const host =
        within.kind === "field" && !within.isLocal && definitions.findLast((one) => one.start < end && one.end > at);
      within = host || parent;
    }
    return within;
  }

  at(at: number, name: string): Reference {
    const { code, lineStarts } = this;
    CALL.lastIndex = at + name.length;
    const isElement = this.language.grammar === "tsx" && code[at - 1] === "<" && !isWordAt(code, at - 2);
    return {
      name,
      at,
      line: lastUpTo(lineStarts.length, (index) => lineStarts[index] as number, at) + 1,
      qualifier: qualifierAt(code, at, this.language),
      isCall: isElement || CALL.test(code),
      within: this.around(at),
    };
  }
}
