// Merges one item in a temporary worktree.

import { writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { listed } from "../../../core/base/words.ts";
import { fieldsOf, git, gitBytes, mustGit, SLOW } from "../../../core/project/git.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { NO_HOOKS } from "../../../core/worktree/linked.ts";
import { changedBy, shortRef } from "../git.ts";
import { sharedConfig, TASKS_SECTION } from "../settings.ts";
import { isChangelog } from "../shared-paths.ts";
import { runIn } from "../worktrees/prepare.ts";
import type { Item } from "./items.ts";

const LOCKFILES =
  "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb deno.lock uv.lock poetry.lock pdm.lock Pipfile.lock Cargo.lock Gemfile.lock composer.lock mix.lock";

export type Merge = { commit: string } | { conflicts: string[]; detail: string };

const unmerged = (root: string): string[] =>
  fieldsOf(git(root, ["diff", "--name-only", "-z", "--diff-filter=U"]).stdout);

function blobAt(root: string, commit: string, path: string): string {
  return git(root, ["rev-parse", "--verify", "--quiet", `${commit}:${path}`]).stdout.trim();
}

/** Keeps the lines of both sides. One that a side has deleted stays in conflict. */
function unite({ root, gitDir }: Project, path: string): void {
  const blobs = [2, 1, 3].map((stage) => blobAt(root, `:${stage}`, path));
  if (!blobs[0] || !blobs[2]) return;
  const files = blobs.map((blob, at) => {
    writeFileSync(`${gitDir}/union-${at}`, blob && gitBytes(root, ["cat-file", "blob", blob]).stdout);
    return `${gitDir}/union-${at}`;
  });
  mustGit(root, ["merge-file", "--union", ...files]);
  const united = mustGit(root, ["hash-object", "-w", "--no-filters", files[0] as string]);
  mustGit(root, ["update-index", "--cacheinfo", "100644", united, path]);
  mustGit(root, ["checkout-index", "--force", "--", path]);
}

/** From the base's version. False where that leaves nothing of the item's change, as with a bare update of a package. */
async function regenerate(project: Project, path: string, command: string): Promise<boolean> {
  const { root } = project;
  mustGit(root, [...NO_HOOKS, "checkout", "HEAD", "--", `:(literal)${path}`]);
  await runIn(project, dirname(path), command);
  mustGit(root, ["add", "--", `:(literal)${path}`]);
  return blobAt(root, ":0", path) !== blobAt(root, "HEAD", path);
}

function adviceOn(conflicts: string[], lockfiles: string[], { base_ref }: Item): string {
  const branch = shortRef(base_ref);
  const again = lockfiles.length > 0 ? `, and have the package manager generate ${listed(lockfiles)} again` : "";
  return `It conflicts with ${branch} in ${listed(conflicts, 20)}. Merge ${branch} into it${again}.`;
}

/** Onto the worktree's HEAD, which stays where it was unless the merge is made. Nothing but that commit's files is left. */
export async function mergeItem(project: Project, item: Item, title: string): Promise<Merge> {
  const { root } = project;
  const { work_commit, task } = item;
  const hasName = git(root, ["config", "user.email"]).exitCode === 0;
  const identity = hasName ? [] : ["-c", "user.name=Rutter", "-c", "user.email=rutter@localhost"];
  const settings = [...identity, ...NO_HOOKS, "-c", "rerere.enabled=false"];
  const commands = sharedConfig(project).read(TASKS_SECTION).lockfiles;
  const isLockfile = (path: string): boolean => Object.hasOwn(commands, path) || isAmong(nameOf(path), LOCKFILES);
  // Two changes to a lockfile may merge as text, and still not be what its manager would write.
  const ownLockfiles = changedBy(root, "HEAD", work_commit).filter(isLockfile);
  const basesChanges = ownLockfiles.length > 0 ? changedBy(root, work_commit, "HEAD") : [];
  const lockfiles = ownLockfiles.filter(
    (path) => basesChanges.includes(path) && blobAt(root, "HEAD", path) !== blobAt(root, work_commit, path),
  );
  try {
    const merging = git(root, [...settings, "merge", "--quiet", "--ff", "--no-commit", work_commit], SLOW);
    const found = merging.exitCode === 0 ? [] : unmerged(root);
    if (merging.exitCode !== 0 && found.length === 0)
      throw new Failure("git_failed", `git merge failed: ${merging.stderr.trim()}`);
    for (const path of found.filter(isChangelog)) unite(project, path);
    const others = found.length > 0 ? unmerged(root).filter((path) => !lockfiles.includes(path)) : [];
    const stuck: string[] = [];
    for (const path of lockfiles) {
      const command = others.length === 0 && blobAt(root, "HEAD", path) && commands[path];
      if (!command || !(await regenerate(project, path, command))) stuck.push(path);
    }
    const conflicts = [...others, ...stuck];
    if (conflicts.length > 0) return { conflicts, detail: adviceOn(conflicts, stuck, item) };
    if (commitOf(root, "MERGE_HEAD"))
      mustGit(root, [...settings, "commit", "--quiet", "--message", `Merge ${task}: ${title}`]);
    return { commit: commitOf(root, "HEAD") as string };
  } finally {
    mustGit(root, [...NO_HOOKS, "reset", "--quiet", "--hard", "--no-recurse-submodules"]);
    if (lockfiles.length > 0) mustGit(root, ["clean", "--quiet", "-ffdx"]);
  }
}
