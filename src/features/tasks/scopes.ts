// A task's scope is globs from the repository's root. Two overlap if some path, made or not, could fit both.

import { posix } from "node:path";
import { usageFailure } from "../../core/base/failure.ts";
import { anchored, escapeBrackets, fitsGlob, withContents } from "../../core/base/globs.ts";
import { once } from "../../core/base/once.ts";
import { kindOf } from "../../core/shell/disk.ts";

const GLOB_LIMIT = 500;
/** Such as `[id]` or `[...slug].tsx`, as web frameworks name files. */
const ROUTE_NAME = /^\[{1,2}(?:\.\.\.)?[A-Za-z_]\w+\]{1,2}(?:\.[\w.]+)?$/;

function withoutBraces(pattern: string): string[] {
  const group = /\{([^{}]*,[^{}]*)\}/.exec(pattern);
  if (!group) return [pattern];
  const [before, after] = [pattern.slice(0, group.index), pattern.slice(group.index + group[0].length)];
  const all: string[] = [];
  for (const choice of new Set(group[1]?.split(","))) {
    if (all.push(...withoutBraces(before + choice + after)) > GLOB_LIMIT)
      throw usageFailure(`A scope may come to ${GLOB_LIMIT} patterns at most. Name a folder.`);
  }
  return all;
}

/** A folder stands for all in it, and so does a name or pattern with no ending. */
export function globsOfScope(given: string[], root: string): string[] {
  const globs = given.flatMap(withoutBraces).flatMap((text) => {
    const path = posix.normalize(text.trim().replaceAll("\\", "/")).replace(/\/+$/, "");
    if (/^(?:[!~/]|\.?$)|\p{Cc}/u.test(path) || text.split(/[\\/]/).includes(".."))
      throw usageFailure(`"${text}" is no scope. Give a path or glob from the repository's root, or ** for all of it.`);
    const kind = kindOf(`${root}/${path}`);
    if (!kind && path.includes(",")) throw usageFailure(`"${text}" has a comma. Give each path as a scope of its own.`);
    const glob = anchored(path, "root")
      .split("/")
      .map((name) => (ROUTE_NAME.test(name) || (kind && name.includes("[")) ? escapeBrackets(name) : name))
      .join("/")
      .replace(/[{}]/g, "\\$&");
    if (/[\\/]$/.test(text) || kind === "folder") return [`${glob}/**`];
    return kind || /.\.[^.]+$/.test(posix.basename(path)) ? [glob] : withContents(glob);
  });
  if (globs.length > GLOB_LIMIT)
    throw usageFailure(`A scope may come to ${GLOB_LIMIT} patterns at most. Name a folder.`);
  return [...new Set(globs)];
}

/** Whether two patterns, in which `star` stands for any run of items, can spell the same sequence. */
function canMeet(a: string[], b: string[], star: string, agree: (x: string, y: string) => boolean): boolean {
  const tried = new Set<number>();
  const from = (i: number, j: number): boolean => {
    const [x, y] = [a[i], b[j]];
    if (x === undefined && y === undefined) return true;
    if (tried.has(i * (b.length + 1) + j)) return false;
    tried.add(i * (b.length + 1) + j);
    if (x === star || y === star) return (x !== undefined && from(i + 1, j)) || (y !== undefined && from(i, j + 1));
    return x !== undefined && y !== undefined && agree(x, y) && from(i + 1, j + 1);
  };
  return from(0, 0);
}

const tokensOf = (name: string): string[] => name.match(/\\.|\[[!^]?.[^\]]*\]|./gsu) ?? [];
const isClass = (token: string): boolean => token.startsWith("[") && token.length > 1;
const printableAscii = once(() => Array.from({ length: 95 }, (_, at) => String.fromCharCode(32 + at)));

function tokensAgree(x: string, y: string): boolean {
  if (x === y || x === "?" || y === "?") return true;
  if (!isClass(x) && !isClass(y)) return x.replace(/^\\/, "") === y.replace(/^\\/, "");
  return [...printableAscii(), ...x, ...y].some(
    (char) => fitsGlob(`_${char}`, `_${x}`) && fitsGlob(`_${char}`, `_${y}`),
  );
}

const namesAgree = (x: string, y: string): boolean =>
  x === y || (/[*?[\\]/.test(x + y) && canMeet(tokensOf(x), tokensOf(y), "*", tokensAgree));

export const overlap = (one: string[], other: string[]): boolean =>
  one.some((a) => other.some((b) => canMeet(a.split("/"), b.split("/"), "**", namesAgree)));
