// Reads, from the code around a binding, the name that tells its type: an annotation, or what it is set to.
// A collection, a pointer or a promise counts as what it holds, which is what its users go on to select from.
import { type Definition, isRoutine, type Language } from "../../../../core/syntax/model.ts";
import type { Source } from "../codebase.ts";
import { after, before, bracketsOf, previous } from "./brackets.ts";

/** The offset of a name, whose own type is the answer. */
type Clue = number | undefined;

const WRAPPERS =
  "Promise|PromiseLike|Readonly|ReadonlyArray|Array|Set|ReadonlySet|Partial|Required|Pick|Omit|NonNullable|Awaited|ReturnType|Iterable|AsyncIterable|AsyncGenerator|Generator|Optional|Option|Result|Box|Rc|Arc|Vec|List|list|Sequence|Iterator|IEnumerable|Task|unique_ptr|shared_ptr";
const TYPE = new RegExp(
  String.raw`^(?:[\s*&?|(]|\.\.\.|'\w+|\[\w*\]|map\[[\w.]+\]|(?:Record|Map|ReadonlyMap)<[\w.]+,|(?:readonly|typeof|mut|dyn|impl|chan|const)\s|(?:\w+(?:\.|::))*(?:${WRAPPERS})[<[])*(?:[\w$]*(?:\.|::|\\))*(?=[A-Za-z_{$])`,
);

function typeFrom(file: Source, at: number): Clue {
  const rest = after(file, at);
  // A function's type counts as its result.
  const open = /^\s*(?:func)?\(/.exec(rest)?.[0].length;
  if (open) {
    const close = bracketsOf(file).closeOf(at + open - 1);
    const arrow = (rest.includes("func(") ? /^\) \(?/ : /^\)\s*=>/).exec(after(file, close, 8))?.[0].length;
    if (arrow) return typeFrom(file, close + arrow);
  }
  const length = TYPE.exec(rest)?.[0].length;
  return length === undefined ? undefined : at + length;
}

/** For a value that ends at an offset, the type that it is cast to. */
export function clueToCast(file: Source, at: number): Clue {
  const cast = /^\)? as (?:unknown as )?(?!const)|^ satisfies |^\.\(/.exec(after(file, at, 20))?.[0];
  return cast ? typeFrom(file, at + cast.length) : undefined;
}

/** The last name of a chain such as `await a.b(c).d`, or the type that it is cast to. */
function valueFrom(file: Source, start: number): Clue {
  const brackets = bracketsOf(file);
  const lead =
    /^(?:[\s&*(]|(?:await|new|range|mut)\s|(?:make|new|Array\.from|Object\.values)\((?=.)|\[\.\.\.|\[\w*\]|map\[[\w.]+\])*/;
  let at = start + (lead.exec(after(file, start))?.[0].length ?? 0);
  let last: Clue;
  for (;;) {
    const name = /^#?[\w$]*/.exec(after(file, at, 100))?.[0] ?? "";
    if (name) last = at;
    if (/^(?:Map|Set|Array)</.test(after(file, at, 6))) return typeFrom(file, at);
    at += name.length;
    if (/^use(?:State|Ref|Memo)$/.test(name) && file.code[at] === "<") return typeFrom(file, at + 1);
    at += /^(?:::)?<[^()=;]*>(?=\()/.exec(after(file, at))?.[0].length ?? 0;
    while (/[([{]/.test(file.code.charAt(at))) at = brackets.closeOf(at) + 1;
    const rest = after(file, at, 100);
    const cast = clueToCast(file, at);
    if (cast !== undefined) return cast;
    const separator = /^[!?)]?\s*(?:\??\.|->|::)\s*(?=[\w$#])/.exec(rest)?.[0];
    if (!separator) return /^ (?:\? |[=!<>]=|=>|&&|[-+*/<>] )/.test(rest) ? undefined : last;
    at += separator.length;
  }
}

function typeBefore(file: Source, at: number): Clue {
  const left = before(file, at);
  const found = /(\w+)(?:<([^;(){}=]*)>)?(?:\[\]|[?*&\s]|\.\.\.|\w+::|\bconst\b)+$/.exec(left);
  if (!found || /^(?:var|auto|public|private|protected|readonly|as)$/.test(found[1] ?? "")) return undefined;
  return typeFrom(file, at - left.length + found.index);
}

/** The parameter of `items.map((item) => …)` is one of the items. */
function clueToItems(file: Source, at: number): Clue {
  const each = /\s*\??\.(?:map|flatMap|filter|find\w*|forEach|some|every|sort|then)\(\s*(?:async )?\(?$/.exec(
    before(file, at),
  );
  if (!each) return undefined;
  const end = at - each[0].length;
  const nameEnd = file.code[end - 1] === ")" ? bracketsOf(file).around(end - 1) : end;
  const name = /[\w$]+$/.exec(before(file, nameEnd))?.[0];
  return name === undefined ? undefined : nameEnd - name.length;
}

const TYPE_FIRST = ["java", "csharp", "c", "php"];

/** For a variable, a parameter or a field whose name is at this offset. */
export function clueToVariable(file: Source, at: number, name: string): Clue {
  const { family } = file.language;
  const end = at + name.length;
  const rest = after(file, end);
  const written = TYPE_FIRST.includes(family) ? typeBefore(file, file.code[at - 1] === "$" ? at - 1 : at) : undefined;
  if (written !== undefined) return written;
  const annotation = (family === "go" ? /^(?:, *\w+)* +(?=[\w*[.])/ : /^[?!]? *:(?![=:])/).exec(rest)?.[0];
  if (annotation) return typeFrom(file, end + annotation.length);
  const isLater = /, *$/.test(before(file, at, 4));
  const setter = /^(?:, *\w+)*\]? *:?=(?![=>])|^ (?:of|in) /.exec(rest)?.[0];
  // Of several results only the first is known, but a range gives its values second.
  if (setter)
    return isLater && !rest.startsWith(" range", setter.length) ? undefined : valueFrom(file, end + setter.length);
  return clueToItems(file, at);
}

const BEFORE_RESULT: Partial<Record<Language["family"], RegExp>> = {
  go: /^\) (?:\((?:\w+ +(?=[\w*[]))?|(?!\{))/,
  python: /^\)\s*->/,
  rust: /^\)\s*->/,
};

function clueToResult(file: Source, { nameAt, name, end }: Definition): Clue {
  const { family } = file.language;
  if (TYPE_FIRST.includes(family) && family !== "php") return typeBefore(file, nameAt);
  const open = file.code.indexOf("(", nameAt + name.length);
  const close = open < 0 || open > end ? nameAt : bracketsOf(file).closeOf(open);
  const arrow = (BEFORE_RESULT[family] ?? /^\)\s*:/).exec(after(file, close))?.[0];
  if (arrow) return typeFrom(file, close + arrow.length);
  const body = file.code.slice(close, end);
  const short = /^\)\s*=>(?!\s*\{)/.exec(body)?.[0].length;
  const last = body.lastIndexOf("return ");
  return short ? valueFrom(file, close + short) : last < 0 ? undefined : valueFrom(file, close + last + 7);
}

export function clueTo(file: Source, definition: Definition): Clue {
  const { kind, name, nameAt, isUse } = definition;
  if (isRoutine(definition) || kind === "declaration") return clueToResult(file, definition);
  return isUse ? nameAt : clueToVariable(file, nameAt, name);
}

/** For a parameter of a script's function, by its position. */
export function clueToParameter(file: Source, { nameAt }: Definition, position: number): Clue {
  const open = /^[^(;{]*\(/.exec(after(file, nameAt))?.[0].length;
  const start = open && bracketsOf(file).itemsOf(nameAt + open - 1)[position];
  const lead = start && /^\s*(?:\w+|\{[^}]*\})\??:/.exec(after(file, start, 1500))?.[0];
  return lead ? typeFrom(file, start + lead.length) : undefined;
}

/** For what a script takes apart, as in `{ name }: Type` or `{ name } = value`. */
export function clueToWhole(file: Source, at: number): Clue {
  if (file.language.family !== "script" || !"{,".includes(previous(file, at))) return undefined;
  const open = bracketsOf(file).around(at);
  return file.code[open] === "{" ? clueToVariable(file, bracketsOf(file).closeOf(open), "}") : undefined;
}

/** For a type parameter that is declared before an offset, what it extends. */
export function clueToBound(file: Source, at: number, name: string): Clue {
  const declared = `${name} extends `;
  const start = file.code.lastIndexOf(declared, at);
  return start >= 0 && "<,".includes(previous(file, start)) ? typeFrom(file, start + declared.length) : undefined;
}

/** The names of the types that a type extends, embeds or is made of. */
export function cluesToBases(file: Source, { nameAt, name, end, kind }: Definition): number[] {
  const { family } = file.language;
  const from = nameAt + name.length;
  const text = file.code.slice(from, end);
  if (family === "go") {
    const embedded = [...text.matchAll(/(?<=^[ \t]+\*?(?:\w+\.)?)\w+(?=(?:\[.*\])?\s*$)/gm)];
    return kind === "type"
      ? [from + (/^ = /.test(text) ? (TYPE.exec(text.slice(3))?.[0].length ?? 0) + 3 : 0)]
      : embedded.map(({ index }) => from + index);
  }
  // Type arguments and bodies are blanked, so that only the bases' own names are left.
  let head = kind === "type" ? text.slice(0, 4000) : text.slice(0, 1000);
  head = head.replace(new RegExp(`\\b(?:${WRAPPERS})<`, "g"), (found) => " ".repeat(found.length));
  for (let was = ""; was !== head; ) {
    was = head;
    head = head.replace(kind === "type" ? /<[^<>]*>|\{[^{}]*\}/g : /(?<=\w|^)<[^<>]*>/g, (found) =>
      " ".repeat(found.length),
    );
  }
  const last = head.search(family === "python" ? /:/ : family === "ruby" ? /\n/ : /\{/);
  const names = [...head.slice(0, last < 0 ? undefined : last).matchAll(/(?<![\w$])[A-Z_$][\w$]*(?![\w$.])/g)];
  const mixed =
    family === "ruby" || family === "php"
      ? [...text.matchAll(/(?<=^\s*(?:include|extend|use) (?:\w+::)*)[A-Z]\w*\b(?!:)/gm)]
      : [];
  return [...names, ...mixed].map(({ index }) => from + index);
}
