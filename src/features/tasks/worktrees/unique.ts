// What a worktree holds that exists nowhere else.

import { readlinkSync } from "node:fs";
import { digestAt, readOwn } from "../../../core/base/files.ts";
import { fieldsOf, git, SLOW } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { entriesIn, kindOf, statOf } from "../../../core/shell/disk.ts";
import { isDisposable, isToolsFolder } from "../../../core/worktree/disposable.ts";
import { WORKSPACE_FILES } from "../../../core/worktree/lending/ignored.ts";
import { submodulesOf } from "../../../core/worktree/lending/submodules.ts";
import { gitStatus } from "../../../core/worktree/status.ts";

/** Fewer names than other lists have, since here Rutter itself would be the one to delete a person's `out/results.csv`. */
const BUILT = /(?:^|\/)(?:dist|_?build|target|obj|coverage)\//;
const MOST_NAMED = 4;

function isSame(one: string, other: string): boolean {
  const [a, b] = [statOf(one), statOf(other)];
  if (a?.isSymbolicLink()) return b?.isSymbolicLink() === true && readlinkSync(one) === readlinkSync(other);
  return a?.isFile() === true && b?.isFile() === true && a.size === b.size && digestAt(one) === digestAt(other);
}

/** A folder's path ends in a slash. */
function* uniqueAt(path: string, isIgnored: boolean, root: string, main: string, project: Project): Generator<string> {
  if (isDisposable(path, isIgnored && BUILT.test(path))) return;
  const whole = `${root}/${path.replace(/\/$/, "")}`;
  if (!path.endsWith("/")) {
    const isLent =
      WORKSPACE_FILES.includes(path) && readOwn(whole)?.replaceAll(root, main) === readOwn(`${main}/${path}`);
    if (!isLent && !isSame(whole, `${main}/${path}`)) yield path;
  } else if (!isToolsFolder(whole, project))
    for (const entry of entriesIn(whole))
      yield* uniqueAt(`${path}${entry.name}${entry.isDirectory() ? "/" : ""}`, isIgnored, root, main, project);
}

function* uniqueUnder(root: string, main: string, project: Project): Generator<string> {
  for (const { path, kind } of gitStatus(root, { untracked: "normal", withIgnored: true, submodules: "dirty" }))
    if (kind === "untracked" || kind === "ignored") yield* uniqueAt(path, kind === "ignored", root, main, project);
    else yield path;
  // Git was told not to look at these.
  for (const entry of fieldsOf(git(root, ["ls-files", "-z", "-v"], SLOW).stdout))
    if (/^[a-zS] /.test(entry) && kindOf(`${root}/${entry.slice(2)}`))
      yield* uniqueAt(entry.slice(2), false, root, main, project);
  for (const path of submodulesOf(root).keys()) {
    const [own, other] = [`${root}/${path}`, `${main}/${path}`];
    if (!kindOf(`${own}/.git`)) {
      yield* uniqueAt(`${path}/`, false, root, main, project);
      continue;
    }
    // Its repository goes with the worktree.
    const tips = git(own, ["rev-list", "--no-walk", "HEAD", "--branches", "--glob=refs/stash*"]).stdout.match(/\w+/g);
    if (!kindOf(`${other}/.git`) || tips?.some((commit) => !commitOf(other, commit))) yield `commits in ${path}`;
    for (const inner of uniqueUnder(own, other, project)) yield `${path}/${inner}`;
  }
}

/** The first few. Caches, build output, packages and copies of the main checkout's files do not count. */
export const uniqueIn = (root: string, project: Project): string[] =>
  uniqueUnder(root, project.mainRoot, project).take(MOST_NAMED).toArray();
