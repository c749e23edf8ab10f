import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { covers } from "../../core/base/globs.ts";
import type { Context } from "../../core/operation/context.ts";
import { git } from "../../core/project/git.ts";
import { treeOf } from "../../core/worktree/from-git.ts";
import { gitStatus } from "../../core/worktree/status.ts";
import type { World } from "./model.ts";
import { ranAt } from "./runs.ts";
import { runIn, worldOf } from "./world.ts";

/** In a copy of what is staged, with links to what git ignores, such as installed packages. */
async function runOnStaged(root: string, argv: string[], timeoutMs: number): ReturnType<World["run"]> {
  const base = mkdtempSync(join(tmpdir(), "rutter-staged-"));
  const copy = join(base, basename(root));
  try {
    git(root, ["checkout-index", "--all", `--prefix=${copy}/`], { timeout: timeoutMs });
    const ignored = gitStatus(root, { untracked: "normal", withIgnored: true }).filter(
      ({ kind }) => kind === "ignored",
    );
    for (const path of ignored.map((entry) => entry.path.replace(/\/$/, ""))) {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      symlinkSync(join(root, path), join(copy, path));
    }
    return await runIn(copy, argv, timeoutMs);
  } finally {
    rmSync(base, { recursive: true, force: true });
  }
}

/** A command runs in the worktree itself unless a file that it is about differs there from what is staged. */
export function stagedWorld(context: Context): World {
  const { project } = context;
  const { root } = project;
  return {
    ...worldOf(project, { ranAt: (rule) => ranAt(context, rule) }),
    ...treeOf(root),
    run(argv, about, timeoutMs) {
      const differs = gitStatus(root, { submodules: "all" }).some(
        ({ path, kind, unstaged }) => (kind !== "tracked" || unstaged !== ".") && covers(about, path),
      );
      return (differs ? runOnStaged : runIn)(root, argv, timeoutMs);
    },
  };
}
