// Finds where a parameter or a local variable is bound, by the code around its name.
import { isRoutine, type Language, type Reference } from "../../../../core/syntax/model.ts";
import { perFile, type Source } from "../codebase.ts";
import { after, before, bracketsOf, previous } from "./brackets.ts";

/** Gives the offset at which the name goes out of scope, if this use of it binds it. */
type Binder = (file: Source, use: Reference) => number | undefined;

const blockEnd = (file: Source, at: number): number => bracketsOf(file).closeOf(bracketsOf(file).around(at));

/** The end of the next block that opens a line's end, or of the block around if a statement ends first. */
function bodyEnd(file: Source, from: number, opener: RegExp): number {
  const found = opener.exec(after(file, from, 600));
  return found ? bracketsOf(file).closeOf(from + found[0].length - 1) : blockEnd(file, from);
}

const routineEnd = ({ code }: Source, { within }: Reference): number | undefined =>
  within && isRoutine(within) ? within.end : within ? undefined : code.length;

const script: Binder = (file, { at, name }) => {
  const brackets = bracketsOf(file);
  const rest = after(file, at + name.length, 20);
  if (/^\s*=>/.test(rest) && previous(file, at) !== ":") return bodyEnd(file, at, /^[\w$]+\s*=>\s*\{/);
  let start = at;
  // Out of the patterns that take a value apart.
  for (let open = brackets.around(at); open >= 0 && file.code[open] !== "("; open = brackets.around(open)) {
    if (!"{[,.:".includes(previous(file, start)) || (start === at && /^\s*(?:[:(.]|[?!]\.)/.test(rest))) break;
    start = open;
  }
  const open = brackets.around(start);
  const close = brackets.closeOf(open);
  if (/\b(?:const|let|var)\s+$/.test(before(file, start, 12))) {
    return file.code[open] === "(" ? bodyEnd(file, close + 1, /^\s*\{/) : close;
  }
  if (file.code[open] !== "(" || !"(,.".includes(previous(file, start)) || /^\s*(?:[(.<]|[?!]\.)/.test(rest))
    return undefined;
  if (/\b(?:if|while|switch|for)\s*$/.test(before(file, open, 10)) || /<[^()>]*$/.test(file.code.slice(open, start)))
    return undefined;
  const isList = /^\s*(?:=>|\{)|^:/.test(after(file, close + 1, 20)) || /^\??:/.test(rest);
  if (!isList) return undefined;
  const body = /^(?::[^;=]*?)?\s*(?:=>\s*)?\{(?=\s*\n)|^\s*(?:=>\s*)?\{/;
  const end = bodyEnd(file, close + 1, body);
  const statement = after(file, close, 2000).indexOf(";");
  return body.test(after(file, close + 1, 600)) || statement < 0 ? end : Math.min(end, close + statement);
};

const go: Binder = (file, { at, name }) => {
  const [left, rest] = [before(file, at), after(file, at + name.length, 120)];
  if (/^(?:, *\w+)* *:=/.test(rest)) {
    const isClause = /\b(?:if|for|switch) [\w, ]*$/.test(left) && !/\belse if [\w, ]*$/.test(left);
    const end = isClause ? bodyEnd(file, at, /^.*\{(?=\s*\n)/) : blockEnd(file, at);
    return /^\} else\b/.test(after(file, end, 8)) ? blockEnd(file, at) : end;
  }
  if (/\b(?:var|const) (?:\w+, *)*$/.test(left)) return blockEnd(file, at);
  const brackets = bracketsOf(file);
  const open = brackets.around(at);
  if (file.code[open] !== "(" || !/^(?:, *\w+)* +(?:[\w[(]|\*\S|\.\.\.|<-)/.test(rest)) return undefined;
  if (/\b(?:var|const) $/.test(before(file, open, 8))) return /\n\s*$/.test(left) ? blockEnd(file, open) : undefined;
  if (!"(,".includes(previous(file, at))) return undefined;
  const close = brackets.closeOf(open);
  const body = /^(?:[^\n{]|[(,]\s*\n|(?<=interface|struct)\{\})*?(?<!interface|struct)\{/;
  return body.test(after(file, close, 600)) ? bodyEnd(file, close, body) : close;
};

const python: Binder = (file, use) => {
  const { at, name, within } = use;
  if (!within || !isRoutine(within)) return undefined;
  const [left, rest] = [before(file, at), after(file, at + name.length, 80)];
  const open = bracketsOf(file).around(at);
  const isParameter = open === within.nameAt + within.name.length && "(,*".includes(previous(file, at));
  const isAssigned = open < 0 && /\n\s*(?:\w+, *)*$/.test(left) && /^(?:, *\w+)* *(?:=(?!=)|: *\S)/.test(rest);
  return isParameter || isAssigned || /\b(?:as|(?:for|lambda)(?: \(?\w+,)*) \(?$/.test(left) ? within.end : undefined;
};

const rust: Binder = (file, use) => {
  const [left, rest] = [before(file, use.at, 40), after(file, use.at + use.name.length, 4)];
  if (!/^[a-z_]/.test(use.name) || /^(?:[(!]|::)/.test(rest)) return undefined;
  if (/\b(?:let|for) (?:[\w:]*\((?:\w+, )*)?(?:ref |mut )*$|[(, ]\|&?(?:\w+, )*$/.test(left))
    return blockEnd(file, use.at);
  return rest.startsWith(":") && file.code[bracketsOf(file).around(use.at)] === "(" ? routineEnd(file, use) : undefined;
};

/** `Type name`, as in Java, C# and C, and C++'s `Type name(…)`. */
const typeFirst: Binder = (file, use) => {
  const [left, rest] = [before(file, use.at, 60), after(file, use.at + use.name.length, 8)];
  const isLambda = /^ (?:->|=>)/.test(rest) && file.language.family !== "c";
  const isTyped =
    (/^\s*(?:=(?!=)|[;,)[{]|:(?!:)|in\b)/.test(rest) || (rest[0] === "(" && /\n\s+[A-Z][\w:<>]* $/.test(left))) &&
    /(?:\w|[\w>?]>|\]|\w\?|\.\.\.)(?:[ \t]+[*&]*|[*&]+ +)$/.test(left) &&
    !/\b(?:return|throw|throws|case|else|new|goto|in|is|as|out|ref|await|delete|instanceof|struct|enum|class|extends|implements) +[*&]*$/.test(
      left,
    );
  if (!(isLambda || isTyped) || !use.within || !isRoutine(use.within)) return undefined;
  return file.code[bracketsOf(file).around(use.at)] === "{" ? blockEnd(file, use.at) : use.within.end;
};

/** Assignment binds, and so does a place among the parameters. */
const untyped: Binder = (file, use) => {
  const { at, name, within } = use;
  if (/^[A-Z]/.test(name)) return undefined;
  const isParameter = within && bracketsOf(file).around(at) === within.nameAt + within.name.length;
  const isBound =
    /^ *=(?![=~>])/.test(after(file, at + name.length, 8)) || /(?:\|(?:\w+, *)*|\bas )$/.test(before(file, at));
  return isParameter || isBound ? routineEnd(file, use) : undefined;
};

const BINDERS: Record<Language["family"], Binder> = {
  script,
  go,
  python,
  rust,
  java: typeFirst,
  csharp: typeFirst,
  c: typeFirst,
  ruby: untyped,
  php: untyped,
};

const bindingsIn = perFile(() => new Map<string, { at: number; end: number }[]>());

/** Where the variable that a name means at this offset is bound, if it is a local one. */
export function bindingOf(file: Source, name: string, at: number): number | undefined {
  const bindings = bindingsIn(file).getOrInsertComputed(name, () =>
    file.references.to(name).flatMap((use) => {
      const end = use.qualifier === undefined ? BINDERS[file.language.family](file, use) : undefined;
      return end === undefined ? [] : { at: use.at, end };
    }),
  );
  // In `name := name(…)`, the second is still the outer one.
  const isOwnValue = (from: number): boolean =>
    file.language.family !== "script" && at - from < 200 && /^[\w, ]+:?= [^;\n]*$/.test(file.code.slice(from, at));
  return bindings.findLast((one) => one.at <= at && at < one.end && !isOwnValue(one.at))?.at;
}
