// Where scopes, imports and types do not say what a name means, the definitions of that name are ranked.
import { parserFor } from "../../../core/syntax/languages/index.ts";
import { type Definition, isRoutine, type Reference } from "../../../core/syntax/model.ts";
import { folderOf } from "../../../core/worktree/listing.ts";
import { isTest } from "../formats/kinds.ts";
import { type Codebase, nearestFirst, type Source, type Target } from "./codebase.ts";

/** A common word is in thousands of files. Its definitions are sought in the nearest. */
const FILES_LIMIT = 150;

/** A use that is matched by name counts for a few definitions at most, if they score about alike. */
const LIKELIEST = 4;
const MARGIN = 2.5;

const byName = new WeakMap<Source, Map<string, Target[]>>();

/** Ruby's `empty?` is found as `empty`, since the mark is no part of a word. */
export const wordOf = (name: string): string => name.replace(/^#|[?!=]$/, "");

export function definedIn(file: Source | undefined, name: string): Target[] {
  if (!file) return [];
  const all = byName.getOrInsertComputed(file, () =>
    Map.groupBy(
      file.definitions.flatMap((definition) => (definition.kind === "extension" ? [] : { file, definition })),
      ({ definition }) => wordOf(definition.name),
    ),
  );
  return all.get(wordOf(name)) ?? [];
}

/** Spares the parse of a file in which the name is only selected from something, or not there at all. */
export function mayDefine(code: Codebase, path: string, name: string): boolean {
  const text = code.text(path) ?? "";
  for (let at = text.indexOf(name); at >= 0; at = text.indexOf(name, at + name.length)) {
    if (/\w/.test(text.charAt(at - 1) + text.charAt(at + name.length))) continue;
    const isSelected = text[at - 1] === "." && !text.endsWith("self.", at);
    if (!isSelected || /^ = (?:async|function|\()/.test(text.substr(at + name.length, 12))) return true;
  }
  return false;
}

export function definitionsNear(code: Codebase, { path, language }: Source, name: string): Target[] {
  const paths = code.holding(name).filter((one) => parserFor(one)?.family === language.family);
  return nearestFirst(paths, path)
    .values()
    .filter((one) => mayDefine(code, one, name))
    .take(FILES_LIMIT)
    .flatMap((one) => definedIn(code.source(one), name))
    .toArray();
}

/** A body comes before its prototype, and a type before its constructor. */
export const standingOf = ({ definition: { kind, name, owner, isLocal } }: Target): number =>
  -Number(kind === "declaration") - Number(name === owner) - 2 * Number(isLocal);

const members = new WeakMap<Source, Map<Definition | undefined, Definition[]>>();
const membersIn = (file: Source) =>
  members.getOrInsertComputed(file, () => Map.groupBy(file.definitions, ({ parent }) => parent));

const words = new WeakMap<Source, Set<string>>();
const wordsIn = (file: Source): Set<string> =>
  words.getOrInsertComputed(file, () => new Set(file.code.match(/[\w$]+/g)));

/** The likeliest first. `imported` are the files that this one imports. */
export function ranked(candidates: Target[], file: Source, use: Reference, imported: Set<string>): Target[] {
  const receiver = (/(\w+)\W*$/.exec(use.qualifier ?? "")?.[1] ?? "").toLowerCase().replace(/s$|_/g, "");
  const nearby = file.code.slice(Math.max(0, use.at - 1500), use.at + 300);
  const neighbours = new Set(nearby.slice(-700).match(/[\w$]+/g));
  const scoreOf = (target: Target): number => {
    const { path } = target.file;
    const { owner = "", parent, kind, isLocal } = target.definition;
    const siblings = parent
      ? (membersIn(target.file).get(parent) ?? []).filter(({ name }) => neighbours.has(name)).length
      : 0;
    const isInScope = isLocal && parent !== undefined && parent.start <= use.at && use.at < parent.end;
    return (
      9 * Number(isInScope) +
      3 * Number(receiver.length > 2 && owner.toLowerCase().includes(receiver)) +
      2 * Number(owner !== "" && nearby.includes(owner)) +
      2 * Number(owner !== "" && wordsIn(file).has(owner)) +
      (path === file.path ? 2.5 : imported.has(path) ? 2 : Number(folderOf(path) === folderOf(file.path)) * 1.5) +
      0.6 * Math.min(siblings, 6) +
      0.5 * Number(parent?.kind === "interface") -
      3 * Number(isTest(path) && path !== file.path) -
      3 * Number(use.isCall ? kind === "field" : isRoutine(target.definition)) +
      standingOf(target)
    );
  };
  const scored = candidates.map((target) => ({ target, score: scoreOf(target) })).sort((a, b) => b.score - a.score);
  return scored
    .slice(0, LIKELIEST)
    .flatMap(({ target, score }) => (score >= (scored[0]?.score ?? 0) - MARGIN ? target : []));
}
