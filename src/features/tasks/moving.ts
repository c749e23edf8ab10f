// A task knows its workspace by its path, which is wrong once the project has moved, or is another clone.
import { readOwn, statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { isOtherWorktree } from "../../core/worktree/disposable.ts";
import { change } from "./expiry.ts";
import { storeOf, type Task } from "./store.ts";

/** A worktree outside stays where it is, and points to where the repository was. One whose repository is still there is another clone's. */
function placeNow({ id, workspace, isolated }: Task, project: Project): string | undefined {
  if (!isolated) return project.mainRoot;
  const isAdrift = (root: string): boolean => {
    const entry = /^gitdir: (.*\/worktrees\/(.*))/.exec(readOwn(`${root}/.git`) ?? "");
    return (
      entry !== null &&
      !statIfThere(entry[1] as string) &&
      Boolean(statIfThere(`${project.commonDir}/worktrees/${entry[2]}`))
    );
  };
  return [workspace, `${project.mainRoot}/.worktrees/${id}`].find(isAdrift);
}

/** Each with the place that it has now, if it has one. */
export function misplacedTasks(context: Context): { task: Task; workspace: string | undefined }[] {
  const { project } = context;
  return storeOf(context)
    .tasks("workspace != '' AND state NOT IN ('integrated', 'cancelled')")
    .filter(({ workspace, isolated }) => !(isolated ? isOtherWorktree(workspace, project) : statIfThere(workspace)))
    .map((task) => ({ task, workspace: placeNow(task, project) }));
}

export function followMove(context: Context): string | undefined {
  const mended = misplacedTasks(context).flatMap(({ task, workspace }) => {
    if (!workspace && task.state !== "active") return [];
    if (workspace && task.isolated) git(context.project.mainRoot, ["worktree", "repair", workspace]);
    change(context, (store) => {
      store.set("task", task, workspace ? { workspace } : { state: "pending", expires_at: 0 });
      store.record(task, context.actor, workspace ? "moved" : "released", workspace ?? "Its worktree is gone.");
    });
    return workspace ? `${task.id} is now in ${workspace}.` : `${task.id} is released, since its worktree is gone.`;
  });
  return mended.join(" ") || undefined;
}
