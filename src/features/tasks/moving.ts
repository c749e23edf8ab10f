// A task knows its workspace by its path, which is wrong once the project has moved, or is another clone.
import { statIfThere } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { git } from "../../core/project/git.ts";
import { change } from "./expiry.ts";
import { storeOf, type Task } from "./store.ts";
import { worktreePath } from "./worktrees.ts";

/** Each with the place that it has now, if it has one. */
export function misplacedTasks(context: Context): { task: Task; workspace: string | undefined }[] {
  const { project } = context;
  return storeOf(context)
    .tasks("workspace != '' AND state NOT IN ('integrated', 'cancelled')")
    .filter(({ workspace }) => !statIfThere(workspace))
    .map((task) => {
      const workspace = task.isolated ? worktreePath(project, task.id) : project.mainRoot;
      return { task, workspace: statIfThere(workspace) && workspace };
    });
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
