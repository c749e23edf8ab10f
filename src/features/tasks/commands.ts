import * as v from "valibot";
import { EXIT, Failure, usageFailure } from "../../core/base/failure.ts";
import { choice, wholeNumber } from "../../core/base/issues.ts";
import { counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Operation } from "../../core/operation/operation.ts";
import { oneLine, switchedOff } from "../../core/operation/schemas.ts";
import { callerOf, oversees } from "./callers.ts";
import { detailsOf } from "./details.ts";
import { change } from "./expiry.ts";
import { createTask, editTask, IN_ORDER, IS_CLAIMABLE, isOver, rivalsIn, subtasksOf } from "./graph.ts";
import { cancel as cancelTask, heldTask, release as releaseTask, renew, reopen as reopenTask } from "./leases.ts";
import { landedStore, tidyAfter } from "./queue/landing.ts";
import { defineCommand, Id, LeaseMs, Name, OWNER_HELP, Prose, Title } from "./schemas.ts";
import { STATES, storeOf, type Task } from "./store.ts";
import { type TaskView, taskView } from "./views.ts";
import { renderDetails, renderTasks, scopeLine, tidiedLines } from "./wording.ts";
import { claimTask, completeTask } from "./work.ts";

const viewOf = (task: Task, context: Context): TaskView => taskView(storeOf(context), task);

/** An empty item stands for none, since a flag cannot be given an empty list. */
const several = (item: v.GenericSchema<string>): v.GenericSchema<string[] | undefined> =>
  v.optional(
    v.pipe(
      v.array(v.string()),
      v.maxLength(200, "must have at most 200 items"),
      v.transform((items) => items.filter(Boolean)),
      v.array(item),
    ),
  );

const FIELDS = {
  id: Id,
  title: v.optional(Title),
  scope: several(oneLine(300)),
  depends_on: several(Id),
  priority: v.optional(wholeNumber(-1_000_000, 1_000_000)),
  note: v.optional(Prose),
};
const FIELD_HELP = {
  scope: "A path or glob that it may change, from the repository's root: **/*.ts for any depth. Repeat it for more",
  depends_on: "A task that must be integrated first. Repeat it for more",
  priority: "Higher goes first; by default 0",
  note: "What its owner should know",
};

const HOLDING = { id: Id, owner: v.optional(Name), attempt: v.optional(wholeNumber(1, 1e9)) };
const holding = (help: Record<string, string>, ...only: string[]): Operation["cli"] => ({
  positionals: ["id"],
  only: ["owner", "attempt", ...only],
  help: { owner: OWNER_HELP, attempt: "Refuse unless the claim is still this one", ...help },
});

const create = defineCommand({
  name: "task_create",
  summary:
    "Add a task. Its scope is the paths or globs that it may change, from the repository's root. With a parent, it is a subtask of that plan.",
  tier: "write",
  input: v.strictObject({ ...FIELDS, parent: v.optional(Id) }),
  cli: { positionals: ["id", "title"], stdin: "note", help: { ...FIELD_HELP, parent: "The plan that it is part of" } },
  run: (fields, context) =>
    viewOf(
      change(context, (store) => createTask(store, fields, callerOf(context))),
      context,
    ),
  render: (task) => `Created ${task.id}. ${scopeLine(task)}`,
});

const edit = defineCommand({
  name: "task_edit",
  summary: "Add a note to a task, or replace the fields given.",
  tier: "write",
  input: v.strictObject({ ...FIELDS, owner: v.optional(Name) }),
  cli: { positionals: ["id"], stdin: "note", only: ["owner"], help: { ...FIELD_HELP, owner: OWNER_HELP } },
  run({ owner, ...fields }, context) {
    if (Object.values(fields).filter((value) => value !== undefined).length < 2)
      throw usageFailure("Give a note, or a field to change.");
    return viewOf(
      change(context, (store) => editTask(store, fields, callerOf(context, owner))),
      context,
    );
  },
  render: (task) => `Changed ${task.id}. ${scopeLine(task)}`,
});

const list = defineCommand({
  name: "task_list",
  summary: "List tasks, with their owners and scopes.",
  tier: "read",
  input: v.strictObject({ state: v.optional(choice(STATES)) }),
  cli: { help: { state: `One of ${STATES.join(", ")}` } },
  paged: true,
  run({ state = null }, context) {
    const store = landedStore(context);
    const tasks = store.tasks(
      "?1 IS NULL OR state = ?1 ORDER BY state IN ('integrated', 'cancelled'), priority DESC, seq",
      state,
    );
    return { tasks: tasks.map((task) => taskView(store, task)) };
  },
  render: ({ tasks }) =>
    renderTasks(tasks) || "There are no such tasks. `rutter task create ID TITLE --scope PATH` adds one.",
});

const ready = defineCommand({
  name: "task_ready",
  summary: "List the tasks that could be claimed now.",
  tier: "read",
  input: v.strictObject({}),
  paged: true,
  run(_, context) {
    const store = landedStore(context);
    const [all, rivalOf] = [store.tasks(`${IS_CLAIMABLE} ${IN_ORDER}`), rivalsIn(store)];
    const tasks = all.filter((task) => !rivalOf(task)).map((task) => taskView(store, task));
    return { tasks, overlapping: all.length - tasks.length };
  },
  render: ({ tasks, overlapping }) =>
    (renderTasks(tasks) || "No task is ready.") +
    (overlapping > 0 ? `\n${counted(overlapping, "more waits", "more wait")} for a scope that is taken.` : ""),
});

export const show = defineCommand({
  name: "task_show",
  summary: "Show a task with its plan, notes, subtasks and history, and if asked its diff.",
  tier: "read",
  input: v.strictObject({ id: Id, diff: switchedOff }),
  cli: { positionals: ["id"], help: { diff: "What its commits change" } },
  paged: true,
  run: ({ id, diff }, context) => detailsOf(landedStore(context), id, diff),
  render: renderDetails,
});

const claim = defineCommand({
  name: "task_claim",
  summary: "Take a task, or the next, and so its scope. worktree makes an isolated one to work in.",
  tier: "write",
  input: v.strictObject({
    id: v.optional(Id),
    next: switchedOff,
    worktree: switchedOff,
    workspace: v.optional(oneLine(4000)),
    base_ref: v.optional(oneLine(200)),
    lease_ms: LeaseMs,
    owner: v.optional(Name),
  }),
  cli: {
    positionals: ["id"],
    only: ["owner", "workspace"],
    help: {
      next: "The first that is ready and overlaps no other",
      worktree: "Work in a new worktree outside the checkout, on the branch task/ID",
      workspace: "The worktree that it is done in; by default, this one",
      base_ref: "The branch that it begins from and merges into; by default, the one that it is claimed from",
      lease_ms: "How long it lasts without a tool call or heartbeat; by default 30 minutes",
      owner: OWNER_HELP,
    },
  },
  async run(request, context) {
    landedStore(context);
    const [{ id }, remarks] = await claimTask(request, context);
    return { ...detailsOf(storeOf(context), id, false), remarks };
  },
  render: (task, context) =>
    [
      `Claimed ${task.id}.`,
      renderDetails({ ...task, history: [] }),
      task.workspace !== context.project.root &&
        `Work in ${task.workspace}: give paths there, and start each command with cd.`,
      ...task.remarks,
    ]
      .filter(Boolean)
      .join("\n"),
});

const heartbeat = defineCommand({
  name: "task_heartbeat",
  summary: "Renew your lease. With Rutter's hooks, every tool call does.",
  tier: "write",
  input: v.strictObject({ ...HOLDING, lease_ms: LeaseMs }),
  cli: holding({ lease_ms: "A new length for it" }),
  run({ id, owner, attempt, lease_ms }, context) {
    const caller = callerOf(context, owner);
    return viewOf(
      change(context, (store) => renew(store, heldTask(store, id, caller, attempt), lease_ms)),
      context,
    );
  },
  render: ({ id, lease_expires_at }) => `${id} is yours until ${lease_expires_at}.`,
});

const release = defineCommand({
  name: "task_release",
  summary: "Give a task back, unfinished. Its worktree is kept for the next owner.",
  tier: "write",
  input: v.strictObject({ ...HOLDING, reason: v.optional(Prose), force: switchedOff }),
  cli: holding({ force: "Take it from its owner. For a person, its creator or its owner's parent" }, "force"),
  run({ id, owner, attempt, reason, force }, context) {
    const caller = callerOf(context, owner);
    const task = change(context, (store) => {
      const found = store.task(id);
      const isTaken = force && found.state === "active" && oversees(caller, found);
      return releaseTask(store, isTaken ? found : heldTask(store, id, caller, attempt), caller, reason);
    });
    return viewOf(task, context);
  },
  render: ({ id }) => `Released ${id}.`,
});

const complete = defineCommand({
  name: "task_complete",
  summary: "Finish your task, once its work is committed. in_place is for one with nothing to merge.",
  tier: "write",
  input: v.strictObject({ ...HOLDING, evidence: v.optional(Prose), in_place: switchedOff }),
  cli: holding({
    evidence: "What was done and checked, for its history",
    in_place: "It has nothing to merge, as research has, or work in the main checkout, so it is integrated at once",
  }),
  run: (request, context) => viewOf(completeTask(request, callerOf(context, request.owner), context), context),
  render: ({ id, state }) =>
    state === "integrated"
      ? `${id} is done.`
      : `Completed ${id}. Its dependants wait until it is integrated: \`rutter task integrate enqueue ${id}\`.`,
});

const reopen = defineCommand({
  name: "task_reopen",
  summary: "Make a completed task claimable again, as after a review.",
  tier: "write",
  input: v.strictObject({ id: Id, reason: Prose }),
  cli: { positionals: ["id", "reason"], help: { reason: "What its next owner must mend" } },
  run: ({ id, reason }, context) =>
    viewOf(
      change(context, (store) => reopenTask(store, store.task(id), callerOf(context), reason)),
      context,
    ),
  render: ({ id }) => `Reopened ${id}. Whoever claims it takes up its work so far.`,
});

const cancel = defineCommand({
  name: "task_cancel",
  summary: "Drop a task, with its subtasks and its place in the queue.",
  tier: "write",
  input: v.strictObject({ id: Id, reason: v.optional(Prose), owner: v.optional(Name) }),
  cli: { positionals: ["id"], only: ["owner"], help: { owner: OWNER_HELP } },
  run({ id, reason, owner }, context) {
    const task = change(context, (store) => cancelTask(store, store.task(id), callerOf(context, owner), reason));
    const dependants = storeOf(context).column(
      "SELECT task.id FROM dependency JOIN task ON task.id = dependency.task WHERE needs = ? AND state = 'pending'",
      id,
    );
    const store = storeOf(context);
    const withParts = (one: Task): Task[] => [one, ...subtasksOf(store, one).flatMap(withParts)];
    const dropped = withParts(task).filter(({ state }) => state === "cancelled");
    return { ...viewOf(task, context), dependants, tidied: tidyAfter(store, dropped) };
  },
  render: ({ id, dependants, tidied }) =>
    [
      `Cancelled ${id}.${dependants.length > 0 ? ` It still holds back ${dependants.join(", ")}: change that with \`rutter task edit --depends-on\`.` : ""}`,
      ...tidiedLines(tidied),
    ].join("\n"),
});

const tidy = defineCommand({
  name: "task_tidy",
  summary: "Remove the worktrees and branches of tasks that are over, where nothing would be lost.",
  tier: "shell",
  input: v.strictObject({ id: v.optional(Id), discard: switchedOff }),
  cli: {
    positionals: ["id"],
    help: { discard: "Delete this task's, even with work that exists nowhere else. Only a person may" },
  },
  async run({ id, discard }, context) {
    if (discard && !id) throw usageFailure("Name the task whose work is to be discarded.");
    if (discard && !callerOf(context).isPerson)
      throw new Failure("needs_person", "Only a person can discard work. Tell them what is left.", EXIT.needsPerson);
    const store = landedStore({ ...context, isLooking: true });
    const named = id ? store.task(id) : undefined;
    if (named && !isOver(named)) throw new Failure("bad_state", `${named.id} is ${named.state}. Cancel it first.`);
    const { tidy: tidyAll, untidyTasks } = await import("./worktrees/tidy.ts");
    return {
      tidied: tidyAll(
        store,
        untidyTasks(store).filter((task) => !named || task.id === named.id),
        discard,
      ),
    };
  },
  render: ({ tidied }) => tidiedLines(tidied).join("\n") || "No finished task has left a worktree or a branch.",
});

export const TASK_COMMANDS = [
  create,
  edit,
  list,
  ready,
  show,
  claim,
  heartbeat,
  release,
  complete,
  reopen,
  cancel,
  tidy,
];
