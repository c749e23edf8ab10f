import { ageOf, columns, listed } from "../../core/base/words.ts";
import type { Details } from "./details.ts";
import { shortRef } from "./git.ts";
import { TASK_MEANINGS } from "./meanings.ts";
import type { ItemView, TaskView } from "./views.ts";
import type { Tidied } from "./worktrees/tidy.ts";

export const itemTitle = ({ id, task, commit, base_ref }: ItemView): string =>
  `Item ${id} (${task}, ${commit.slice(0, 8)} into ${shortRef(base_ref)})`;

export function tidiedLines(tidied: Tidied[]): string[] {
  const { gone = [], left = [] } = Object.groupBy(tidied, ({ reason }) => (reason ? "left" : "gone"));
  const whatOf = ({ worktree, branch }: Tidied): string =>
    [worktree && `the worktree ${worktree}`, branch && `the branch ${branch}`].filter(Boolean).join(" and ");
  return [
    ...(gone.length > 0 ? [`Removed the worktree and branch of ${gone.map(({ task }) => task).join(", ")}.`] : []),
    ...left.map((one) => `${one.task} leaves ${whatOf(one)}. ${one.reason}`),
    ...(left.length > 0 ? ["`rutter task tidy` tries again. A person can add the task's id and --discard."] : []),
  ];
}

export const scopeLine = ({ scopes }: Pick<TaskView, "scopes">): string =>
  scopes.length > 0 ? `Scope: ${scopes.join(", ")}.` : "It has no scope, so it reserves no file.";

const standingOf = ({ owner, waits_for, state }: TaskView): string =>
  waits_for.length > 0
    ? `waits for ${listed(waits_for)}`
    : state === "integrated" || state === "cancelled"
      ? ""
      : (owner ?? "");

export const renderTasks = (tasks: TaskView[]): string =>
  columns(
    tasks.map((task) => [
      ...[task.id, task.trouble ? `${task.state}, ${task.trouble}` : task.state, standingOf(task)],
      `${task.title.slice(0, 80)}${task.scopes.length > 0 ? ` [${listed(task.scopes)}]` : ""}`,
    ]),
  ).join("\n");

const indented = (text: string): string => text.replace(/^(?=.)/gm, "  ");

export function renderDetails(task: Details): string {
  const { id, title, state, owner, workspace, depends_on, waits_for, blocker, plan, notes, subtasks, history, diff } =
    task;
  const steps = history.map(({ at, actor, event, detail }) => [
    ageOf(at ?? ""),
    event,
    actor.slice(0, 40),
    event === "note" ? "" : (detail.split("\n")[0] ?? ""),
  ]);
  return [
    `${id}: ${title}`,
    `It is ${state}${owner ? `; ${owner} claimed it, in ${workspace}` : ""}. ${subtasks.length > 0 ? "" : scopeLine(task)}`.trim(),
    task.trouble && !blocker && `It is held up (${task.trouble}): ${TASK_MEANINGS[task.trouble]}.`,
    depends_on.length > 0 && `Depends on: ${depends_on.join(", ")}.`,
    waits_for.length > 0 && `Waits for: ${waits_for.join(", ")}.`,
    blocker && `It was sent back:\n${indented(blocker)}`,
    plan && [`Part of ${plan.id}: ${plan.title}`, ...plan.notes.map(indented)].join("\n"),
    notes.length > 0 && `Notes:\n${indented(notes.join("\n"))}`,
    subtasks.length > 0 && `Subtasks:\n${indented(renderTasks(subtasks))}`,
    steps.length > 0 && `History:\n${indented(columns(steps).join("\n"))}`,
    diff !== undefined && (diff || "It has changed nothing yet."),
  ]
    .filter(Boolean)
    .join("\n");
}
