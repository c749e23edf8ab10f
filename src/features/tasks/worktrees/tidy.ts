// Removes the worktree and branch of a task that is over, once nothing would be lost.

import { messageOf } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import { once } from "../../../core/base/once.ts";
import { Checkouts } from "../../../core/project/checkouts.ts";
import { git } from "../../../core/project/git.ts";
import { findProject } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { isOtherWorktree } from "../../../core/worktree/disposable.ts";
import { removeWorktree } from "../../../core/worktree/linked.ts";
import { baseCommitOf, branchOf, checkoutOf, contains, hasOwnWorktree, ownTip } from "../git.ts";
import type { Task, TaskStore } from "../store.ts";
import { workingFolders } from "./occupants.ts";
import { uniqueIn } from "./unique.ts";

export interface Tidied {
  task: string;
  /** What is left, and why. All are null once it is gone. */
  worktree: string | null;
  branch: string | null;
  reason: string | null;
}

/** Those that are over, and still have a branch or a worktree. */
export function untidyTasks(store: TaskStore): Task[] {
  const { project } = store;
  const over = store.tasks("isolated AND state IN ('integrated', 'cancelled')").filter(hasOwnWorktree);
  if (over.length === 0 || !project.commonDir) return [];
  const listing = git(project.mainRoot, ["for-each-ref", "--format=%(refname:lstrip=3)", "refs/heads/task/"]);
  const branches = new Set(listing.stdout.split("\n"));
  return over.filter(({ id, workspace }) => branches.has(id) || isOtherWorktree(workspace, project));
}

/** A person has vouched for the commit of an integrated task, even if it was squashed. */
const isMerged = ({ project }: TaskStore, task: Task, commit: string): boolean =>
  (task.state === "integrated" && commit === task.work_commit) ||
  contains(project.mainRoot, baseCommitOf(project, task), commit);

function whyInUse(store: TaskStore, { workspace }: Task, processes: () => [string, string][]): string | undefined {
  // With a bare repository it would be compared with itself.
  if (store.project.root === workspace) return "This command was run in it.";
  const inner = new Checkouts(store.project).roots.find(
    (root) => root !== workspace && isWithin(root, workspace) && statIfThere(root),
  );
  if (inner) return `The worktree ${inner} lies in it.`;
  const [other] = store.tasks("workspace = ? AND state NOT IN ('integrated', 'cancelled')", workspace);
  if (other) return `The task ${other.id} is done there too.`;
  if (statIfThere(`${findProject(workspace).gitDir}/locked`)) return "It is locked, by `git worktree lock`.";
  const [pid] = processes().find(([, folder]) => isWithin(folder, workspace)) ?? [];
  return pid && `Process ${pid} is in it.`;
}

function whyWanted(store: TaskStore, task: Task): string | undefined {
  const { workspace } = task;
  const [agent] = store.column("SELECT actor FROM agent WHERE workspace = ? AND ended_at IS NULL", workspace);
  if (agent) return `The agent ${agent} is in it.`;
  const unique = uniqueIn(workspace, store.project);
  if (unique.length > 0) return `Only it has ${unique.slice(0, 3).join(", ")}${unique[3] ? " and more" : ""}.`;
  const head = commitOf(workspace, "HEAD");
  const isDetached = git(workspace, ["symbolic-ref", "--quiet", "HEAD"]).exitCode !== 0;
  return isDetached && head && !isMerged(store, task, head) ? "Its HEAD has commits that are on no branch." : undefined;
}

function whyBranchStays(store: TaskStore, task: Task, tip: string, discards: boolean): string | undefined {
  const ref = `refs/heads/${branchOf(task.id)}`;
  const [later] = store.tasks("base_ref = ? AND state NOT IN ('integrated', 'cancelled')", ref);
  if (later) return `It is the base of ${later.id}.`;
  if (checkoutOf(store.project, ref)) return "It is checked out.";
  return discards || isMerged(store, task, tip) ? undefined : "It has commits that its base lacks.";
}

/** With `discards`, files and commits go that exist nowhere else. What is in use stays even then. */
export function tidy(store: TaskStore, tasks: Task[], discards = false): Tidied[] {
  const { project } = store;
  const processes = once(workingFolders);
  function tidyOne(task: Task): string | undefined {
    const { id, workspace } = task;
    const isThere = isOtherWorktree(workspace, project);
    const reason = isThere && (whyInUse(store, task, processes) ?? (discards ? undefined : whyWanted(store, task)));
    if (reason) return reason;
    // A folder that is there but is not this repository's belongs to another clone.
    if (isThere || !statIfThere(workspace)) removeWorktree(project, workspace);
    const tip = ownTip(project, task);
    const stays = tip && whyBranchStays(store, task, tip, discards);
    if (tip && !stays) git(project.mainRoot, ["update-ref", "-d", `refs/heads/${branchOf(id)}`, tip]);
    return stays;
  }
  return tasks.filter(hasOwnWorktree).map((task) => {
    let reason: string | undefined;
    try {
      reason = tidyOne(task);
    } catch (error) {
      reason = messageOf(error);
    }
    const worktree = isOtherWorktree(task.workspace, project) ? task.workspace : null;
    return {
      task: task.id,
      worktree,
      branch: ownTip(project, task) ? branchOf(task.id) : null,
      reason: reason ?? null,
    };
  });
}
