// Looks definitions up by name, parsing as few files as it can.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { Definition } from "../../../core/syntax/model.ts";
import { type Codebase, nearestFirst, perFile, type Source, type Target } from "./codebase.ts";

/** A common word is in thousands of files. Its definitions are sought in the nearest. */
const FILES_LIMIT = 150;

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

/** Spares the parse of a file in which the name is only selected from something, or not there at all. */
export function mayDefine(code: Codebase, path: string, name: string): boolean {
  const text = code.text(path) ?? "";
  for (let at = name ? text.indexOf(name) : -1; at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    const isSelected = text[at - 1] === "." && !text.endsWith("self.", at);
    if (!isSelected || /^ = (?:async|function|\()|^\n/.test(text.substr(at + name.length, 12))) return true;
  }
  return false;
}

export function definedAmong(code: Codebase, paths: string[], name: string): Target[] {
  const holding = paths.length > 3 ? new Set(code.holding(name)) : undefined;
  return paths
    .values()
    .filter((path) => (holding?.has(path) ?? true) && mayDefine(code, path, name))
    .take(FILES_LIMIT)
    .flatMap((path) => definedIn(code.source(path), name))
    .toArray();
}

export function definitionsNear(code: Codebase, { path, language }: Source, name: string): Target[] {
  const paths = code.holding(name).filter((one) => parserFor(one)?.family === language.family);
  return definedAmong(code, nearestFirst(paths, path), name);
}
