import type { Project } from "../project/project.ts";
import { kindOf } from "../shell/disk.ts";
import { openWatcher } from "../worktree/open-watcher.ts";
import { Worktree } from "../worktree/worktree.ts";
import type { Context } from "./context.ts";

class Worktrees {
  private readonly byRoot = new Map<string, Worktree>();

  at(project: Project, isWatched: boolean): Worktree {
    return this.byRoot.getOrInsertComputed(project.root, () => {
      for (const [root, worktree] of this.byRoot) if (!kindOf(root) && this.byRoot.delete(root)) worktree.close();
      return new Worktree(project, isWatched ? openWatcher : undefined);
    });
  }

  close(): void {
    for (const worktree of this.byRoot.values()) worktree.close();
  }
}

const openWorktrees = (): Worktrees => new Worktrees();

/** Only the service watches. What a person or CI relies on comes from another process, and so from git. */
export const worktreeOf = ({ project, resources }: Pick<Context, "project" | "resources">): Worktree =>
  resources.use(openWorktrees).at(project, resources.isKept);
