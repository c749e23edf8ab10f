// Looks definitions up by name, parsing as few files as it can.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { Definition } from "../../../core/syntax/model.ts";
import { type Codebase, nearestFirst, perFile, type Source, type Target } from "./codebase.ts";

/** A common word is in thousands of files. Its definitions are sought in the nearest. */
const READ_LIMIT = 2000;
const PARSED_LIMIT = 150;

/** Ruby's `empty?` is found as `empty`, since the mark is no part of a word. */
export const wordOf = (name: string): string => name.replace(/^#|[?!=]$/, "");

export const isTopLevel = ({ definition: { owner, isLocal, parent } }: Target): boolean =>
  !isLocal && (!owner || (parent?.kind === "module" && parent.name === owner));

/** A body comes before its prototype, and a type before its constructor. */
export const standingOf = ({ definition: { kind, name, owner, isLocal } }: Target): number =>
  -Number(kind === "declaration") - Number(name === owner) - 2 * Number(isLocal);

export const targetsIn = (file: Source): Target[] => file.definitions.map((definition) => ({ file, definition }));

const byName = perFile((file) =>
  Map.groupBy(
    targetsIn(file).filter(({ definition }) => definition.kind !== "extension"),
    ({ definition }) => wordOf(definition.name),
  ),
);

export const definedIn = (file: Source | undefined, name: string): Target[] =>
  (file && byName(file).get(wordOf(name))) ?? [];

const byParent = perFile((file) => Map.groupBy(file.definitions, ({ parent }) => parent));

export const childrenOf = (file: Source, parent: Definition): Definition[] => byParent(file).get(parent) ?? [];

/** Each `export { name as alias }` of a script. */
export const renamedExports = perFile(({ code }) =>
  [...code.matchAll(/\bexport (?:type )?\{[^}]*/g)].flatMap(([list]) =>
    [...list.matchAll(/([\w$]+) as ([\w$]+)/g)].map(([, name = "", alias = ""]) => ({ name, alias })),
  ),
);

const DECLARING =
  /\b(?:class|struct|interface|enum|type|trait|record|module|def|fn|func(?: \([^)]*\))?|function\*?|define|export (?:const|let)) $/;

/** By its text alone. A file in which the name is only selected from something, or not there at all, is not parsed. */
function definesBy(text: string, name: string): "keyword" | "maybe" | undefined {
  let answer: "maybe" | undefined;
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    if (text[at - 1] === " " && DECLARING.test(text.slice(Math.max(0, at - 60), at))) return "keyword";
    const isSelected = text[at - 1] === "." && !text.endsWith("self.", at);
    if (!isSelected || /^ = (?:async|function|\()|^\n/.test(text.substr(at + name.length, 12))) answer = "maybe";
  }
  return answer;
}

/** The files that may define a name, the likeliest first, since thousands may only use it. */
export function mayDefine(code: Codebase, paths: string[], name: string): string[] {
  const { keyword = [], maybe = [] } = Object.groupBy(paths, (path) => definesBy(code.text(path) ?? "", name) ?? "no");
  return [...keyword, ...maybe.slice(0, keyword.length > 0 ? PARSED_LIMIT : undefined)];
}

export function definedAmong(code: Codebase, paths: string[], name: string): Target[] {
  const word = wordOf(name);
  const holding = paths.length > 3 ? new Set(code.holding(word)) : undefined;
  const read = paths.filter((path) => holding?.has(path) ?? true).slice(0, READ_LIMIT);
  return mayDefine(code, read, word)
    .slice(0, PARSED_LIMIT)
    .flatMap((path) => definedIn(code.source(path), name));
}

export function definitionsNear(code: Codebase, { path, language }: Source, name: string): Target[] {
  const paths = code.holding(name).filter((one) => parserFor(one)?.family === language.family);
  return definedAmong(code, nearestFirst(paths, path), name);
}
