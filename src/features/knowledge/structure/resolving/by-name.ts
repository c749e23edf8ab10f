// Where scopes, imports and types do not say what a name means, the definitions of that name are ranked.
import { type Definition, isRoutine, type Reference } from "../../../../core/syntax/model.ts";
import { folderOf } from "../../../../core/worktree/listing.ts";
import { isTest } from "../../formats/kinds.ts";
import { perFile, type Source, type Target } from "../codebase.ts";
import { childrenOf, isTopLevel, standingOf } from "../definitions.ts";
import { isKey } from "./literals.ts";
import { hasImplicitSelf } from "./meaning.ts";

/** A use counts for the definitions of a few types at most, if they score about alike. */
const MOST = 4;
const MARGIN = 1.5;

const wordsIn = perFile(({ code }) => new Set(code.match(/[\w$]+/g)));

function canBeMeant(target: Target, file: Source, use: Reference, imported: Set<string>): boolean {
  const { kind, isLocal } = target.definition;
  if (isLocal && target.file !== file) return false;
  if (hasImplicitSelf(file.language)) return true;
  const isMember = kind === "field" || kind === "method" || !(isLocal || isTopLevel(target));
  if (use.qualifier === undefined) return isMember === isKey(file, use);
  // What is selected from may be a module in disguise.
  return isMember || (imported.has(target.file.path) && !/\W/.test(use.qualifier) && file.language.family !== "go");
}

/** The fields of a type that a function declares can be named in the rest of that function. */
function isInScope(definition: Definition, at: number): boolean {
  let above = definition.parent;
  while (above?.isLocal && !isRoutine(above)) above = above.parent;
  return above !== undefined && definition.start <= at && at < above.end;
}

/** For a call of a field, or a function that is not called. A field may hold a function. */
function kindPenalty({ file, definition }: Target, { isCall }: Reference): number {
  if (!isCall) return isRoutine(definition) ? 3 : 0;
  if (definition.kind !== "field") return 0;
  return /=>|Function|Handler|Callback|Fn\b/.test(file.code.slice(definition.start, definition.end)) ? 1 : 3;
}

/** The likeliest first. `imported` are the files that this one imports. */
export function likeliest(all: Target[], file: Source, use: Reference, imported: Set<string>): Target[] {
  const candidates = all.filter((target) => canBeMeant(target, file, use, imported));
  if (candidates.length < 2) return candidates;
  const receiver = (/(\w+)\W*$/.exec(use.qualifier ?? "")?.[1] ?? "").toLowerCase().replace(/s$|_/g, "");
  const nearby = file.code.slice(Math.max(0, use.at - 1500), use.at + 300);
  const neighbours = new Set(nearby.slice(-700).match(/[\w$]+/g));
  const scoreOf = (target: Target): number => {
    const { path } = target.file;
    const { owner = "", parent, isLocal } = target.definition;
    const siblings = parent ? childrenOf(target.file, parent).filter(({ name }) => neighbours.has(name)).length : 0;
    return (
      9 * Number(isLocal && isInScope(target.definition, use.at)) +
      5 * Number(receiver.length > 2 && owner.toLowerCase().includes(receiver)) +
      2 * Number(owner !== "" && nearby.includes(owner)) +
      2 * Number(owner !== "" && wordsIn(file).has(owner)) +
      (path === file.path ? 2.5 : imported.has(path) ? 2 : Number(folderOf(path) === folderOf(file.path)) * 1.5) +
      0.6 * Math.min(siblings, 6) +
      0.5 * Number(parent?.kind === "interface") -
      3 * Number(isTest(path) && path !== file.path) -
      kindPenalty(target, use) +
      standingOf(target)
    );
  };
  const scored = candidates.map((target) => ({ target, score: scoreOf(target) })).sort((a, b) => b.score - a.score);
  const least = (scored[0]?.score ?? 0) - MARGIN;
  const close = scored.flatMap(({ target, score }) => (score >= least ? target : []));
  return [...Map.groupBy(close, ({ definition }) => definition.parent ?? definition).values()].slice(0, MOST).flat();
}
