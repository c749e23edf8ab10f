// Finds definitions by the shape of their first line, for the languages and files that the parser does not read.
import { indentOf, isBlank, type Outline, plainOutline } from "./outline.ts";

const LINE_LIMIT = 300;
const NAME = String.raw`([A-Za-z_$][\w$]*)`;
const MODIFIERS = String.raw`^\s*(?:(?:export|default|declare|pub(?:\(\w+\))?|public|private|protected|internal|static|final|abstract|sealed|open|override|async|unsafe|inline|extern(?: "\w+")?|data|suspend|local|partial|readonly|virtual|const(?= fn)|fileprivate|indirect|mutating|nonisolated|class(?= func)|case(?= class| object)|implicit|lazy|transparent|opaque|(?:private|protected)\[\w+\]|expect|actual|operator|infix|annotation|value|inner|fun(?= interface)|@\w+) +){0,6}`;
const NOT_A_NAME =
  "(?!(?:if|else|elif|for|foreach|while|switch|match|case|when|catch|except|with|return|throw|await|yield|new|using|lock|synchronized|function|func|go|defer|assert|raise|print|super|do|try)\\b)";

/** An extension, such as Rust's `impl`, holds members of a type that is defined elsewhere. */
type Shape = "container" | "extension" | "routine" | "value";

const SHAPES: [Shape, RegExp][] = [
  ["extension", new RegExp(String.raw`^(?:impl(?:<.*?>)?|extension) +(?:.* for +)?${NAME}.*\{$`)],
  [
    "container",
    new RegExp(
      String.raw`${MODIFIERS}(?:class|interface|trait|protocol|actor|module|defmodule|defprotocol|namespace|object|record|struct|union|enum(?: class)?) +(?:\w+\.)*${NAME}\s*(?:$|[:({<;[,]|(?:extends|implements|do|where|private|protected|internal|constructor)\b)`,
    ),
  ],
  // Zig's types are constants.
  ["container", new RegExp(String.raw`${MODIFIERS}const +${NAME} = (?:\w+ )?(?:struct|enum|union|opaque)\b`)],
  // Haskell and Elm: a type, a class, and a function's signature.
  ["routine", /^(?:data|newtype|type(?: alias| family)?|class(?: .*=>)?) +([A-Z]\w*)(?: [^:{]*)?(?:$| = | where\b)/],
  ["routine", /^([a-z_]\w*)'* +::(?: |$)/],
  ["routine", /^\((?:defn-?|defun|defmacro|defmulti|defprotocol|defrecord|define) +\(?([\w-]+)/],
  // A shell function's name may hold dashes and colons.
  ["routine", /^(?:function +)?([\w:-]+) *\(\) *[{(]\s*$/],
  [
    "routine",
    new RegExp(
      String.raw`${MODIFIERS}(?:def(?:macro|guard|delegate)?p?|function\*?|fn|fun|sub|proc|macro_rules!) +(?:<.*?> +)?(?:\w+(?:<[^()]*>)?\??[.:])*${NAME}[?!]?\s*(?:$|[({<[:]|do\b)`,
    ),
  ],
  ["routine", new RegExp(String.raw`^\s*(?:\w+ +){0,3}func +(?:\([^()]*\) *)?${NAME} *[(<[]`)],
  [
    "routine",
    new RegExp(String.raw`${MODIFIERS}type(?:alias)? +${NAME}(?:[<[][^=]*[>\]])? *(?:=|struct\b|interface\b)`),
  ],
  [
    "routine",
    new RegExp(
      String.raw`${MODIFIERS}(?:(?:const|let|var) +|\w+\.)?${NAME}(?::[^=]*)? *= *(?:async +)?(?:function\b|(?:<[^=]*>)?\(.*=>|\w+ *=>)`,
    ),
  ],
  [
    "routine",
    /^\s*create +(?:or +replace +)?(?:table|view|function|procedure|trigger|index) +(?:if +not +exists +)?["`]?(?:\w+\.)?(\w+)/i,
  ],
  // A method, or a function in the C family: types, a name, parameters, and the brace of a body.
  [
    "routine",
    new RegExp(
      String.raw`^\s*${NOT_A_NAME}(?:[\w<>[\],.?]+[ *&]+){0,6}(?:\w+::)?${NOT_A_NAME}${NAME}(?:<[^()]*>)?\((?! ?["'\x60])(?!.*\bfunction\b)[^;]*\)(?::[^;=]*|[ \w,]*)\{\s*$`,
    ),
  ],
  // A method of an interface, a prototype, and the name after a C typedef.
  [
    "value",
    new RegExp(String.raw`^\s*${NOT_A_NAME}(?:[\w<>[\],.?]+[ *&]+){1,6}${NAME}\((?:\)|[\w@][^=]* \**\w+\))[ \w,]*;$`),
  ],
  ["value", new RegExp(String.raw`^(?:\}|typedef [^(]*[ *]) *${NAME};`)],
  ["value", new RegExp(`^(?:export +|pub +)?(?:const|let|var|val|static|#define) +(?:mut +)?${NAME}`)],
  ["value", new RegExp(String.raw`^(?:\s+(?:\w+ +){2,5}(?=[A-Z][A-Z\d_]+ ))?${NAME} *(?::[^=:]*)?=(?!=)`)],
];

/** The line, with the rest of its parameters and the brace of its body where those stand below it. */
function signatureOn(lines: string[], at: number): string {
  let line = lines[at] as string;
  let last = at;
  const goesOn = (): boolean => last < at + 12 && (/[(,]$/.test(line) || /^\s*[){]/.test(lines[last + 1] ?? ""));
  while (line.includes("(") && !/[{;]$/.test(line) && line.length < LINE_LIMIT && goesOn() && ++last < lines.length) {
    line += ` ${lines[last]?.trim()}`;
  }
  return line.length > LINE_LIMIT ? (lines[at] as string) : line;
}

function definitionOn(lines: string[], at: number): { shape: Shape; name: string } | undefined {
  if ((lines[at] as string).length > LINE_LIMIT) return undefined;
  const line = signatureOn(lines, at);
  for (const [shape, pattern] of SHAPES) {
    const name = pattern.exec(line)?.[1];
    if (name) return { shape, name };
  }
  return undefined;
}

const leadsIn = (line = ""): boolean =>
  /^\s*(?:\/\/|\/\*|\*|#(?!include|define|!)|@(?!moduledoc|\w+ (?:public|open|final|func|class|struct|fun|def) )|--|\[\w)/.test(
    line,
  );
const closesBody = (line: string): boolean => /^\s*(?:[)\]{}]|end\b|where\b|(?:public|private|protected):)/.test(line);

/** What a definition is a member of, where its own line says: a Go receiver or a C++ class. */
const ownerOn = (line: string): string | undefined =>
  (/^func \((?:\w+ +)?\*?(\w+)/.exec(line) ?? /^[^(=]*?\b(\w+)::\w+\(/.exec(line))?.[1];

/** Each function, method or type is a section, from the comments and decorators above it. */
export function shapeOutline(lines: string[]): Outline {
  const outline = { ...plainOutline(lines), definitions: new Map<number, string[]>() };
  const open: { indent: number; shape: Shape; name: string }[] = [];
  let leadFrom = 0;
  let isInString = false;
  let isLeading = false;
  let isInGroup = false;
  for (const [at, line] of lines.entries()) {
    const wasInString = isInString;
    if (line.includes('"""') && line.split('"""').length % 2 === 0 && !line.includes(`'"""`)) isInString = !isInString;
    // Elixir's `@doc """` leads in to its last line.
    if (!wasInString) isLeading = leadsIn(line);
    if (isLeading) continue;
    const first = leadFrom;
    leadFrom = at + 1;
    isInGroup = /^(?:const|var) \($/.test(line) || (isInGroup && !line.startsWith(")"));
    if (wasInString || isBlank(line) || (closesBody(line) && !/^\} *\w+;/.test(line))) continue;
    const indent = indentOf(line);
    // In Haskell the equations follow their signature at the same indent.
    if (indent === 0 && line.startsWith(`${open[0]?.name} `)) continue;
    const depth = open.length;
    while ((open.at(-1)?.indent ?? -1) >= indent && !closesBody(line)) open.pop();
    const member = isInGroup ? /^(?:\t| {2,4})(\w+)/.exec(line)?.[1] : undefined;
    const found = member ? { shape: "value" as const, name: member } : definitionOn(lines, at);
    const owner = found && (ownerOn(line) ?? open.at(-1)?.name);
    if (found && found.shape !== "extension")
      outline.definitions.set(at, owner ? [found.name, `${owner}.${found.name}`] : [found.name]);
    if (found && found.shape !== "value" && open.at(-1)?.shape !== "routine") {
      open.push({ indent, ...found });
      const title = owner && open.length === 1 ? `${owner}.${found.name}` : found.name;
      outline.headings.set(first, { level: open.length, title, lines: 0 });
    } else if (open.length < depth) outline.headings.set(first, { level: open.length + 1, title: "", lines: 0 });
  }
  return outline;
}

/** Tells a function or a class from prose, wherever it is kept. A heading, a fence or decorators may come first. */
export function opensWithDefinition(text: string): boolean {
  const first = text.split("\n", 8).find((line) => !isBlank(line) && !/^(?:```|~~~|#|@)/.test(line)) ?? "";
  const shape = /[({:]/.test(first) ? definitionOn([first], 0)?.shape : undefined;
  return shape === "routine" || shape === "container";
}
