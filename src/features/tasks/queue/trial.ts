// Tries a merge and its checks in a worktree that is nobody's.

import { copyFileSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { listed } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { PROJECT_CONFIG } from "../../../core/project/config-files.ts";
import { fieldsOf, git, isTracked, mustGit, SLOW } from "../../../core/project/git.ts";
import { findProject, type Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { linkDependencies, withVariables } from "../../../core/worktree/lending.ts";
import { NO_HOOKS, removeWorktree } from "../../../core/worktree/linked.ts";
import { loadForTasks } from "../../evidence/index.ts";
import { addOwnWorktree, shortRef, worktreePath } from "../worktrees.ts";
import type { Item } from "./items.ts";
import { mergeRef } from "./landing.ts";

export interface Trial {
  outcome: "passed" | "failed" | "unobserved" | "conflict";
  detail: string;
  merged_commit: string | null;
  ledger_seq: number | null;
  conflicts: string[];
}

/** One name serves, since one integrator runs at a time, and so a killed run's is cleared by the next. */
const trialPath = (project: Project): string => worktreePath(project, "_merge");

function clear(project: Project): void {
  if (statIfThere(trialPath(project))) removeWorktree(project, trialPath(project));
}

/** Returns the files in conflict. */
function merge(root: string, { task, work_commit }: Item, title: string): string[] {
  const identity =
    git(root, ["config", "user.email"]).exitCode === 0
      ? []
      : ["-c", "user.name=Rutter", "-c", "user.email=rutter@localhost"];
  const settings = [...identity, ...NO_HOOKS, "-c", "rerere.enabled=false"];
  const { exitCode, stderr } = git(
    root,
    [...settings, "merge", "--quiet", "--ff", "--no-edit", "--message", `Merge ${task}: ${title}`, work_commit],
    SLOW,
  );
  const conflicts = exitCode === 0 ? [] : fieldsOf(git(root, ["diff", "--name-only", "-z", "--diff-filter=U"]).stdout);
  if (exitCode !== 0 && conflicts.length === 0) throw new Failure("git_failed", `git merge failed: ${stderr.trim()}`);
  return conflicts;
}

/** A config that is not committed would otherwise give way to whatever checks are detected. */
function lendConfig({ mainRoot }: Project, root: string): void {
  const [own, lent] = [`${mainRoot}/${PROJECT_CONFIG}`, `${root}/${PROJECT_CONFIG}`];
  if (statIfThere(lent) || !statIfThere(own) || isTracked(mainRoot, PROJECT_CONFIG)) return;
  mkdirSync(dirname(lent), { recursive: true });
  copyFileSync(own, lent);
}

export async function tryMerge(item: Item, title: string, base: string, context: Context): Promise<Trial> {
  const { project } = context;
  const root = trialPath(project);
  clear(project);
  addOwnWorktree(project, root, ["--detach", base], false);
  try {
    const conflicts = merge(root, item, title);
    if (conflicts.length > 0) {
      const branch = shortRef(item.base_ref);
      const detail = `It conflicts with ${branch} in ${listed(conflicts, 20)}. Merge ${branch} into it.`;
      return { outcome: "conflict", detail, merged_commit: null, ledger_seq: null, conflicts };
    }
    if (/\[erased\]|erased-[\da-f]{6}/.test(item.verify_command ?? "")) {
      const detail = "Part of its verify command has been erased, so it was not run. Enqueue it again.";
      return { outcome: "unobserved", detail, merged_commit: null, ledger_seq: null, conflicts };
    }
    const merged = commitOf(root, "HEAD") as string;
    lendConfig(project, root);
    using _variables = withVariables(linkDependencies(project, root));
    const { outcome, detail, seq } = await (await loadForTasks()).checkMerge(
      { task: item.task, commit: item.work_commit, base, merged },
      item.verify_command,
      { ...context, project: findProject(root) },
    );
    if (outcome === "passed") mustGit(root, ["update-ref", mergeRef(item), merged]);
    return { outcome, detail, merged_commit: merged, ledger_seq: seq, conflicts };
  } finally {
    clear(project);
  }
}
