// Adds and removes linked worktrees.

import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename } from "node:path";
import { statIfThere } from "../base/files.ts";
import { shortHash } from "../base/short-hash.ts";
import { userDataDir } from "../base/user-dirs.ts";
import { Checkouts } from "../project/checkouts.ts";
import { mustGit, SLOW } from "../project/git.ts";
import { findProject, type Project } from "../project/project.ts";
import { ensureState } from "../project/state.ts";
import { realOf } from "../shell/disk.ts";
import { tryLock } from "../store/lock.ts";
import { locksDir } from "./places.ts";

export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** Outside every checkout, whose test runs would find them, and whose `git clean` would delete them. */
export const allWorktreesFolder = (): string => realOf(`${userDataDir()}/worktrees`, true);

export function worktreesFolder({ stateDir, commonDir = stateDir }: Project): string {
  const name = basename(commonDir.replace(/\/?\.git$/, "")).replace(/[^\w.-]+/g, "_");
  return `${allWorktreesFolder()}/${name}-${shortHash(commonDir).slice(0, 6)}`;
}

/** Git reads every worktree's files while it adds one, and fails on one that is half made or half gone. */
function takeTurn(project: Project): Disposable | undefined {
  ensureState(project);
  mkdirSync(locksDir(project), { recursive: true, mode: 0o700 });
  return tryLock(`${locksDir(project)}/adding.lock`, SLOW.timeout);
}

/** One that `isTemporary` runs no hooks, and has every file even where the checkout is sparse. A failure leaves no worktree. */
export function addWorktree(project: Project, path: string, args: string[], isTemporary = false): void {
  const { mainRoot, commonDir } = project;
  const keys = statIfThere(`${commonDir}/git-crypt`) && `${commonDir}/git-crypt`;
  const checksOutLater = isTemporary || keys;
  // Git still has the entry of one whose folder was deleted.
  const flags = [...(statIfThere(path) ? [] : ["--force"]), ...(checksOutLater ? ["--no-checkout"] : [])];
  try {
    using _turn = takeTurn(project);
    mustGit(mainRoot, ["worktree", "add", "--quiet", ...flags, path, ...args]);
  } catch (error) {
    // A failing post-checkout hook fails the command, though the worktree is whole.
    if (!statIfThere(`${path}/.git`)) throw error;
  }
  if (!checksOutLater) return;
  try {
    const { gitDir } = findProject(path);
    // git-crypt looks for its keys in each worktree's own git folder.
    if (keys) symlinkSync("../../git-crypt", `${gitDir}/git-crypt`);
    if (isTemporary) rmSync(`${gitDir}/info/sparse-checkout`, { force: true });
    mustGit(path, [...NO_HOOKS, "reset", "--quiet", "--hard", "--no-recurse-submodules"]);
  } catch (error) {
    removeWorktree(project, path);
    throw error;
  }
}

/** A bare repository has no main checkout, so the one that a worktree was made from stands for it. */
export const madeFrom = ({ mainRoot }: Project, path: string): Project => ({ ...findProject(path), mainRoot });

/** With whatever is in it. */
export function removeWorktree(project: Project, path: string): void {
  rmSync(path, { recursive: true, force: true });
  using _turn = takeTurn(project);
  if (new Checkouts(project).roots.includes(path))
    mustGit(project.mainRoot, ["worktree", "remove", "--force", "--force", path]);
}
