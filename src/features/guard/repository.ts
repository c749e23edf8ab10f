// Looks at the disk and at git. Each throws when it cannot tell.
import { dirname, relative } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import { kindOf, realOf } from "../../core/shell/disk.ts";
import { UNKNOWN } from "../../core/shell/effects.ts";
import { asGlob, fixedPart, hasWildcard, isUnresolved, isWithin, withStars } from "../../core/shell/paths.ts";

/** All of them must fit in the time that a harness gives a hook, after which it would let the call through. */
const LOOK_LIMIT = 24;
const ALL_LOOKS_MS = 6000;

let looks = 0;
let firstLookAt: number | undefined;

export function look(cwd: string, args: string[], input?: string): string {
  if (isUnresolved(cwd) || hasWildcard(cwd) || !kindOf(cwd))
    throw new Failure("no_look", "the folder that it runs in is not there to look at");
  if (args.some((arg) => arg.includes(UNKNOWN)))
    throw new Failure("no_look", "what it names is known only when it runs");
  firstLookAt ??= Date.now();
  const timeoutMs = firstLookAt + ALL_LOOKS_MS - Date.now();
  if (++looks > LOOK_LIMIT || timeoutMs <= 0) throw new Failure("no_look", "it needs too many looks at the repository");
  return git(cwd, args, { timeout: timeoutMs, input }).stdout;
}

export function worktreeOf(path: string): string | undefined {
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
    const root = worktreeOf(path);
    return root === undefined || isWithin(home, root) ? undefined : root;
  });
}

export function pathspecsOf(root: string, path: string, recursive: boolean): string[] {
  if (!hasWildcard(path) || kindOf(path)) return [`:(literal)${path}`];
  // Relative, since git takes a root whose name holds escapes for another folder.
  const glob = `:(glob)${asGlob(relative(root, path))}`;
  return recursive ? [glob, `${glob}/**`] : [glob];
}

export interface Change {
  root: string;
  path: string;
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  ignored: boolean;
}

/** What differs from the last commit, apart from deletions, which hold no work. */
export function changesIn(cwd: string, pathspecs: string[], ...more: string[]): Change[] {
  const flags = ["--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames"];
  const entries = fieldsOf(look(cwd, ["status", ...flags, ...more, "--", ...pathspecs]));
  const root = worktreeOf(realOf(cwd, true)) ?? cwd;
  return entries.map((entry) => ({
    root,
    path: `${root}/${entry.slice(3).replace(/\/$/, "")}`,
    staged: "MATU".includes(entry[0] ?? ""),
    unstaged: "MATU".includes(entry[1] ?? ""),
    untracked: entry[0] === "?",
    ignored: entry[0] === "!",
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

/** The changes in linked worktrees that lie in a folder. Git shows none of them when that folder is ignored. */
export function changesInWorktreesUnder(root: string, folders: string[]): Change[] {
  if (folders.length === 0 || (kindOf(`${root}/.git`) === "folder" && !kindOf(`${root}/.git/worktrees`))) return [];
  const worktrees = look(root, ["worktree", "list", "--porcelain"]).match(/(?<=^worktree ).*/gm) ?? [];
  const inside = worktrees.filter(
    (path) => path !== root && kindOf(path) && folders.some((folder) => isWithin(path, folder)),
  );
  return inside.flatMap((path) => changesIn(path, []));
}
