// Claiming a task, keeping it, and letting it go.
import { Failure } from "../../core/base/failure.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Lease } from "./board.ts";
import { type Caller, holds, notOwner, oversees } from "./callers.ts";
import { finish, IN_ORDER, IS_READY, isOver, refuseOverlap, rivalsIn, subtasksOf, waitsFor } from "./graph.ts";
import { post } from "./messages.ts";
import { IS_LIVE, itemsWhere, leaveQueue } from "./queue/items.ts";
import type { Task, TaskStore } from "./store.ts";

export const LEASE_MS = 30 * 60 * 1000;
const CLEARING_MS = 5000;
const PAGE = 50;

/** Work that an ended agent has left goes first, since it holds a scope. */
export function nextTask(store: TaskStore): Task {
  const [left] = store.tasks(`state = 'active' AND has_ended ${IN_ORDER} LIMIT 1`);
  if (left) return left;
  const rivalOf = rivalsIn(store);
  for (let skip = 0; ; skip += PAGE) {
    const page = store.tasks(`${IS_READY} ${IN_ORDER} LIMIT ${PAGE} OFFSET ?`, skip);
    const free = page.find((task) => !rivalOf(task));
    if (free) return free;
    if (page.length === PAGE) continue;
    const why =
      skip + page.length > 0
        ? "Each ready task overlaps one that is claimed or waits to be integrated."
        : "No task is ready.";
    throw new Failure("none_ready", `${why} \`rutter task list\` shows where they stand.`);
  }
}

function refuseUnready(store: TaskStore, task: Task, caller: Caller): void {
  if (task.state === "active" && (holds(caller, task) || task.has_ended)) return;
  if (task.state === "active") throw notOwner(task);
  if (task.state !== "pending") throw new Failure("bad_state", `${task.id} is ${task.state}.`);
  if (subtasksOf(store, task).some(({ state }) => state !== "cancelled"))
    throw new Failure("is_a_plan", `${task.id} is a plan. Claim one of its subtasks.`);
  const unmet = waitsFor(store, task);
  if (unmet.length > 0)
    throw new Failure("dependency_blocked", `${task.id} waits for ${unmet.join(", ")} to be integrated.`);
  refuseOverlap(store, task);
}

export type Terms = Pick<Task, "workspace" | "isolated" | "is_open" | "lease_ms" | "base_ref" | "start_commit">;

export function claim(store: TaskStore, task: Task, terms: Terms, caller: Caller): Task {
  refuseUnready(store, task, caller);
  const isAgain = task.state === "active" && task.actor === caller.actor;
  store.record(task, caller.actor, "claimed", `As ${caller.name}, in ${terms.workspace}.`);
  store.noteIn(caller.actor, terms.workspace);
  return store.set("task", task, {
    ...terms,
    state: "active",
    attempt: task.attempt + Number(!isAgain),
    owner: caller.name,
    actor: caller.actor,
    has_ended: 0,
    expires_at: Date.now() + terms.lease_ms,
  });
}

/** `attempt` fences off an earlier claim that was made under the same name. */
export function heldTask(store: TaskStore, id: string, caller: Caller, attempt?: number): Task {
  const task = store.task(id);
  if (task.state === "pending" && task.attempt > 0)
    throw new Failure("lease_expired", `The lease on ${task.id} has ended. Claim it again, if it is still free.`);
  if (task.state !== "active") throw new Failure("bad_state", `${task.id} is ${task.state}, not claimed.`);
  if (!holds(caller, task)) throw notOwner(task);
  if (attempt !== undefined && attempt !== task.attempt)
    throw new Failure("stale_attempt", `${task.id} has been claimed again since attempt ${attempt}.`);
  return task;
}

export const renew = (store: TaskStore, task: Task, lease_ms = task.lease_ms): Task =>
  store.set("task", task, { lease_ms, expires_at: Date.now() + lease_ms });

/** The board that named them may be a moment old. */
export function renewInUse(store: TaskStore, leases: Lease[], actor: string): void {
  for (const lease of leases) {
    const [task] = store.tasks("id = ? AND actor = ? AND state = 'active'", lease.id, lease.actor);
    // An agent that was thought to have ended is back, or another has taken its place in the worktree.
    if (task)
      renew(
        store,
        task.has_ended
          ? store.set("task", task, {
              has_ended: 0,
              is_open: 0,
              actor: task.actor === sessionOf(actor) ? task.actor : actor,
            })
          : task,
      );
  }
}

/** Its tasks stay claimed, and another agent may take them over. */
export function leaveTasks(store: TaskStore, actor: string): void {
  store.run(
    "UPDATE task SET has_ended = ?2, is_open = isolated WHERE state IN ('active', 'completed', 'integrating') AND (actor = ?1 OR instr(actor, ?1 || ':') = 1)",
    actor,
    Date.now(),
  );
}

/** Clearing a conversation ends its session and starts another, which is the same agent to its user. */
export function resumeCleared(store: TaskStore, actor: string): void {
  const left = store.tasks("state = 'active' AND has_ended > ? ORDER BY has_ended DESC", Date.now() - CLEARING_MS);
  const before = left.find((task) => task.actor === sessionOf(task.actor))?.actor;
  for (const task of left.filter((one) => one.actor === before)) {
    store.set("task", task, { actor, has_ended: 0, is_open: 0 });
    store.record(task, actor, "carried over");
  }
}

function tellOwner(store: TaskStore, task: Task, caller: Caller, what: string): void {
  if (task.state === "active" && !task.has_ended && task.actor !== caller.actor)
    post(store, caller.name, `agent:${task.actor}`, `${task.id} was ${what} Stop working on it.`, task.id);
}

export function release(store: TaskStore, task: Task, caller: Caller, reason = ""): Task {
  tellOwner(store, task, caller, `released. ${reason}`);
  store.record(task, caller.actor, "released", reason);
  return store.set("task", task, { state: "pending", expires_at: 0 });
}

function dropItem(store: TaskStore, { id }: Task): void {
  for (const item of itemsWhere(store, `task = ? AND ${IS_LIVE}`, id)) leaveQueue(store, item, { state: "cancelled" });
}

export function reopen(store: TaskStore, task: Task, caller: Caller, reason: string): Task {
  if (task.state !== "completed" && task.state !== "integrating")
    throw new Failure(
      "bad_state",
      `${task.id} is ${task.state}. Only one that waits to be integrated can be reopened.`,
    );
  dropItem(store, task);
  store.record(task, caller.actor, "reopened", reason);
  return store.set("task", task, { state: "pending", expires_at: 0, blocker: reason });
}

/** A plan takes its unfinished subtasks with it. */
export function cancel(store: TaskStore, task: Task, caller: Caller, reason = ""): Task {
  if (isOver(task)) throw new Failure("bad_state", `${task.id} is ${task.state} already.`);
  if (task.state !== "pending" && !oversees(caller, task)) throw notOwner(task);
  tellOwner(store, task, caller, `cancelled. ${reason}`);
  dropItem(store, task);
  const cancelled = finish(store, task, "cancelled", caller.actor, reason);
  for (const part of subtasksOf(store, task)) if (!isOver(part)) cancel(store, part, caller, reason);
  return cancelled;
}
