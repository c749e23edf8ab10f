// Adds and removes linked worktrees.

import { mkdirSync, rmSync } from "node:fs";
import { statIfThere } from "../base/files.ts";
import { mustGit, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { ensureState } from "../project/state.ts";
import { tryLock } from "../store/lock.ts";
import { locksDir } from "./places.ts";

export const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];

/** Git reads every worktree's files while it adds one, and fails on one that is half made. */
export function addWorktree(project: Project, path: string, args: string[], runsHooks = true): void {
  ensureState(project);
  mkdirSync(locksDir(project), { recursive: true, mode: 0o700 });
  using _turn = tryLock(`${locksDir(project)}/adding.lock`, SLOW.timeout);
  // Git still has the entry of one whose folder was deleted.
  const add = ["worktree", "add", "--quiet", ...(statIfThere(path) ? [] : ["--force"]), path, ...args];
  try {
    mustGit(project.mainRoot, [...(runsHooks ? [] : NO_HOOKS), ...add]);
  } catch (error) {
    // A failing post-checkout hook fails the command, though the worktree is whole.
    if (!statIfThere(`${path}/.git`)) throw error;
  }
}

/** With whatever is in it. */
export function removeWorktree({ mainRoot }: Project, path: string): void {
  try {
    mustGit(mainRoot, ["worktree", "remove", "--force", "--force", path]);
  } catch {
    rmSync(path, { recursive: true, force: true });
  }
}
