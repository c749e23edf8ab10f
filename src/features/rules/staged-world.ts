import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { covers } from "../../core/base/globs.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { treeOf } from "../../core/worktree/from-git.ts";
import type { World } from "./model.ts";
import type { Notes } from "./trail.ts";
import { runIn, worldOf } from "./world.ts";

/** In a copy of what is staged, with links to what git ignores, such as installed packages. */
async function runOnStaged(root: string, argv: string[], timeoutMs: number): ReturnType<World["run"]> {
  const base = mkdtempSync(join(tmpdir(), "rutter-staged-"));
  const copy = join(base, basename(root));
  try {
    git(root, ["checkout-index", "--all", `--prefix=${copy}/`], { timeout: timeoutMs });
    const ignored = fieldsOf(
      git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignored=matching"])
        .stdout,
    );
    for (const path of ignored
      .filter((entry) => entry.startsWith("!!"))
      .map((entry) => entry.slice(3).replace(/\/$/, ""))) {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      symlinkSync(join(root, path), join(copy, path));
    }
    return await runIn(copy, argv, timeoutMs);
  } finally {
    rmSync(base, { recursive: true, force: true });
  }
}

/** A command runs in the worktree itself unless a file that it is about differs there from what is staged. */
export function stagedWorld(project: Project, notes: Notes | undefined): World {
  const { root } = project;
  return {
    ...worldOf(project, { notes }),
    ...treeOf(root),
    run(argv, about, timeoutMs) {
      const entries = fieldsOf(
        git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules"])
          .stdout,
      );
      const differs = entries.some((entry) => entry[1] !== " " && covers(about, entry.slice(3)));
      return (differs ? runOnStaged : runIn)(root, argv, timeoutMs);
    },
  };
}
