// All that someone needs in order to take up or review a task.
import { statIfThere } from "../../core/base/files.ts";
import { git, SLOW } from "../../core/project/git.ts";
import { commitOf } from "../../core/project/revisions.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { baseCommitOf } from "./git.ts";
import { subtasksOf } from "./graph.ts";
import { itemsWhere } from "./queue/items.ts";
import type { Task, TaskStore } from "./store.ts";
import { isoTime, type TaskView, taskView } from "./views.ts";

const DIFF_LIMIT = 1024 * 1024;

interface Step {
  at: string | null;
  actor: string;
  event: string;
  detail: string;
}

export interface Details extends TaskView {
  plan: { id: string; title: string; notes: string[] } | null;
  notes: string[];
  subtasks: TaskView[];
  history: Step[];
  diff?: string;
}

const notesOf = (store: TaskStore, { id }: Task): string[] =>
  store.column("SELECT detail FROM history WHERE task = ? AND event = 'note' ORDER BY seq", id);

/** In a shared checkout, it is what has changed in its scope since it was first claimed. */
function diffOf(store: TaskStore, task: Task): string {
  const { project } = store;
  if (!project.commonDir || !task.workspace) return "";
  const [item] = itemsWhere(store, "task = ? AND state = 'passed'", task.id);
  const isAtWork = task.isolated && task.state === "active" && statIfThere(task.workspace);
  const commit = isAtWork ? commitOf(task.workspace, "HEAD") : (item?.work_commit ?? task.work_commit);
  const range =
    commit && task.isolated
      ? [`${item?.base_commit ?? baseCommitOf(project, task)}...${commit}`, "--"]
      : [task.start_commit ?? "HEAD", ...(commit ? [commit] : []), "--", ...task.globs.map((glob) => `:(glob)${glob}`)];
  const { stdout } = git(project.mainRoot, ["diff", "--no-color", "--no-ext-diff", "--no-textconv", ...range], {
    ...SLOW,
    maxBuffer: DIFF_LIMIT,
  });
  return redact(stdout) + (Buffer.byteLength(stdout) >= DIFF_LIMIT ? "\n[Cut short at 1 MiB.]" : "");
}

export function detailsOf(store: TaskStore, id: string, withDiff: boolean): Details {
  const task = store.task(id);
  const plan = task.parent ? store.task(task.parent) : undefined;
  const steps = store.all<Omit<Step, "at"> & { at: number }>(
    "SELECT at, actor, event, detail FROM history WHERE task = ? ORDER BY seq",
    task.id,
  );
  return {
    ...taskView(store, task),
    plan: plan ? { id: plan.id, title: plan.title, notes: notesOf(store, plan) } : null,
    notes: notesOf(store, task),
    subtasks: subtasksOf(store, task).map((part) => taskView(store, part)),
    history: steps.map((step) => ({ ...step, at: isoTime(step.at) })),
    diff: withDiff ? diffOf(store, task) : undefined,
  };
}
