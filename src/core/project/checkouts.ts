import { dirname, isAbsolute, join, resolve } from "node:path";
import { namesIn, readOwn, statIfThere } from "../base/files.ts";
import type { Project } from "./project.ts";

/** The folder that git keeps for each linked worktree. */
export const linkedGitDirs = (commonDir: string): string[] =>
  namesIn(join(commonDir, "worktrees")).map((name) => join(commonDir, "worktrees", name));

/** The folders in which a project is checked out: the main one, and its linked worktrees. */
export class Checkouts {
  readonly roots: string[];

  constructor({ root, mainRoot, commonDir }: Project) {
    const linked = (commonDir ? linkedGitDirs(commonDir) : []).flatMap((entry) => {
      const dotGit = readOwn(join(entry, "gitdir"))?.trim();
      return dotGit ? dirname(resolve(entry, dotGit)) : [];
    });
    this.roots = [...new Set([root, mainRoot, ...linked])];
  }

  /** The one that a path lies in, which need not exist any more. None in another repository that is nested in one. */
  rootOf(path: string): string | undefined {
    if (!isAbsolute(path) || path.includes("\0")) return undefined;
    const whole = resolve(path);
    if (!this.roots.some((root) => `${whole}/`.startsWith(`${root}/`))) return undefined;
    for (let folder = whole; ; folder = dirname(folder)) {
      if (this.roots.includes(folder)) return folder;
      if (isCheckout(folder)) return undefined;
    }
  }
}

function isCheckout(folder: string): boolean {
  try {
    return statIfThere(join(folder, ".git")) !== undefined;
  } catch {
    // What cannot be looked into is not taken for ours.
    return true;
  }
}
