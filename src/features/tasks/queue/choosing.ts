// Which commit goes into which base. A task must not count as integrated by a commit that lacks its work.
import { Failure } from "../../../core/base/failure.ts";
import { statIfThere } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import type { Caller } from "../callers.ts";
import { baseRefOf, branchOf, contains, ownTip, shortRef } from "../git.ts";
import type { Task } from "../store.ts";

export const movedSince = ({ id }: Task): string =>
  `${branchOf(id)} has moved since the task was completed. To merge it as it is now, enqueue it with --commit ${branchOf(id)}.`;

export function whatToMerge(
  task: Task,
  given: { commit?: string; base_ref?: string },
  { isPerson }: Caller,
  project: Project,
): { base: string; found: string; tip: string } {
  const { id, work_commit, workspace, state } = task;
  if (state !== "completed" && state !== "integrating")
    throw new Failure("bad_state", `${id} is ${state}. Only a completed task can be queued.`);
  const base = baseRefOf(project, given.base_ref ?? task.base_ref ?? undefined);
  if (base === `refs/heads/${branchOf(id)}` || (!isPerson && task.base_ref && base !== task.base_ref))
    throw new Failure(
      "bad_ref",
      `${id} is to be merged into ${shortRef(task.base_ref ?? "its base")}, not ${shortRef(base)}.`,
    );
  const named = given.commit ?? work_commit ?? "HEAD";
  const found = commitOf(statIfThere(`${workspace}/.git`) ? workspace : project.root, named);
  if (!found) throw new Failure("bad_ref", `${named} is no commit here.`);
  const tip = ownTip(project, task);
  const hasMoved = tip && work_commit && !contains(project.mainRoot, work_commit, tip);
  if (hasMoved && !given.commit) throw new Failure("branch_moved", movedSince(task));
  if (!isPerson && work_commit && found !== tip && !contains(project.mainRoot, found, work_commit))
    throw new Failure("bad_ref", `${named} lacks the work with which ${id} was completed, ${work_commit.slice(0, 8)}.`);
  return { base, found, tip: (hasMoved && tip) || work_commit || found };
}
