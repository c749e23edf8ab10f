// Looks at the disk and at git. Each throws when it cannot tell.

import { dirname, relative } from "node:path";
import { canHandOver, handOver } from "../base/environment.ts";
import { Failure } from "../base/failure.ts";
import { fieldsOf, git } from "../project/git.ts";
import { kindOf, realOf } from "../shell/disk.ts";
import { UNKNOWN } from "../shell/effects.ts";
import { asGlob, fixedPart, hasWildcard, isUnresolved, isWithin, withStars } from "../shell/paths.ts";
import { gitStatus } from "./status.ts";

/** All of them must fit in the time that a harness gives a hook, after which it would let the call through. */
const LOOK_LIMIT = 24;
const ALL_LOOKS_MS = 6000;

/** Other hooks wait while the service does. */
const SERVICE_LOOKS_MS = 100;
let looks = 0;
let firstLookAt: number | undefined;

/** Gives one call's looks their allowance. */
export function withLooks<Result>(work: () => Result): Result {
  [looks, firstLookAt] = [0, undefined];
  return work();
}

export function look(cwd: string, args: string[], input?: string): string {
  if (isUnresolved(cwd) || hasWildcard(cwd) || !kindOf(cwd))
    throw new Failure("no_look", "the folder that it runs in is not there to look at");
  if (args.some((arg) => arg.includes(UNKNOWN)))
    throw new Failure("no_look", "what it names is known only when it runs");
  firstLookAt ??= Date.now();
  const timeoutMs = firstLookAt + (canHandOver() ? SERVICE_LOOKS_MS : ALL_LOOKS_MS) - Date.now();
  try {
    if (++looks > LOOK_LIMIT || timeoutMs <= 0)
      throw new Failure("no_look", "it needs too many looks at the repository");
    return git(cwd, args, { timeout: timeoutMs, input }).stdout;
  } catch (error) {
    handOver();
    throw error;
  }
}

export function worktreeRootOf(path: string): string | undefined {
  if (isUnresolved(path)) return undefined;
  for (let folder = fixedPart(path); ; folder = dirname(folder)) {
    if (kindOf(`${folder}/.git`)) return folder;
    if (folder === "/") return undefined;
  }
}

/**
 * Groups paths by their worktree, so that git runs once for each. A repository of dotfiles counts as none: it ignores
 * most of the home folder, and what it ignores is not build output.
 */
export function byWorktree<T extends { path: string }>(items: T[], home: string): Map<string | undefined, T[]> {
  return Map.groupBy(items, ({ path }) => {
    const root = worktreeRootOf(path);
    return root === undefined || isWithin(home, root) ? undefined : root;
  });
}

export function pathspecsOf(root: string, path: string, recursive: boolean): string[] {
  if (!hasWildcard(path) || kindOf(path)) return [`:(literal)${path}`];
  // Relative, since git takes a root whose name holds escapes for another folder.
  const glob = `:(glob)${asGlob(relative(root, path))}`;
  return recursive ? [glob, `${glob}/**`] : [glob];
}

export interface Uncommitted {
  root: string;
  path: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  ignored: boolean;
  unmerged: boolean;
}

/** What differs from the last commit, apart from deletions, which hold no work. */
export function uncommittedUnder(cwd: string, pathspecs: string[], submodules?: "dirty"): Uncommitted[] {
  const entries = gitStatus(cwd, { pathspecs, submodules, withIgnored: true }, (args) => look(cwd, args));
  const root = worktreeRootOf(realOf(cwd, true)) ?? cwd;
  return entries.map(({ path, kind, staged, unstaged }) => ({
    root,
    path: `${root}/${path.replace(/\/$/, "")}`,
    staged: "MATU".includes(staged),
    unstaged: "MATU".includes(unstaged),
    untracked: kind === "untracked",
    ignored: kind === "ignored",
    unmerged: kind === "unmerged",
  }));
}

export function trackedAmong(root: string, paths: string[]): string[] {
  const specs = paths.flatMap((path) => (hasWildcard(path) || kindOf(path) ? pathspecsOf(root, path, false) : []));
  return specs.length === 0
    ? []
    : fieldsOf(look(root, ["ls-files", "-z", "--", ...specs])).map((file) => `${root}/${file}`);
}

/** A glob is ignored when a file of that very name would be. */
export function ignoredAmong(root: string, paths: string[]): string[] {
  const output = fieldsOf(
    look(root, ["check-ignore", "-z", "--stdin"], paths.map((path) => `${withStars(path)}\0`).join("")),
  );
  return paths.filter((path) => output.includes(withStars(path)));
}

export const worktreesOf = (root: string): string[] =>
  look(root, ["worktree", "list", "--porcelain"]).match(/(?<=^worktree ).*/gm) ?? [];

/** The changes in linked worktrees that lie in a folder. Git shows none of them when that folder is ignored. */
export function changesInWorktreesUnder(root: string, folders: string[]): Uncommitted[] {
  if (folders.length === 0 || (kindOf(`${root}/.git`) === "folder" && !kindOf(`${root}/.git/worktrees`))) return [];
  const inside = worktreesOf(root).filter(
    (path) => path !== root && kindOf(path) && folders.some((folder) => isWithin(path, folder)),
  );
  return inside.flatMap((path) => uncommittedUnder(path, []));
}
