// The integration queue's items, and their steps from one state to the next.
import type { SQLQueryBindings } from "bun:sqlite";
import { Failure } from "../../../core/base/failure.ts";
import { finish, rivalsIn } from "../graph.ts";
import { post } from "../messages.ts";
import type { TaskStore } from "../store.ts";

/** `verified` has passed its checks, and waits for its base to take it. */
export const ITEM_STATES = ["queued", "active", "verified", "passed", "failed", "unobserved", "cancelled"] as const;

export interface Item {
  id: number;
  task: string;
  work_commit: string;
  base_ref: string;
  verify_command: string | null;
  at: number;
  state: (typeof ITEM_STATES)[number];
  worker: string | null;
  expires_at: number | null;
  base_commit: string | null;
  merged_commit: string | null;
  ledger_seq: number | null;
  detail: string | null;
}

export const itemsWhere = (store: TaskStore, where: string, ...params: SQLQueryBindings[]): Item[] =>
  store.all(`SELECT * FROM integration WHERE ${where}`, ...params);

export const QUEUE_ORDER = "ORDER BY (SELECT priority FROM task WHERE task.id = integration.task) DESC, id";

export function itemOf(store: TaskStore, id: number): Item {
  const [item] = itemsWhere(store, "id = ?", id);
  if (item) return item;
  throw new Failure("item_not_found", `The queue has no item ${id}. \`rutter task integrate list\` names them.`);
}

export const IS_LIVE = "state IN ('queued', 'active', 'verified')";

export const NOTHING_QUEUED = "queue_empty";

/** The one named, or the worker's own and then the first in line. With no `expires_at`, a lock stands for the lease. */
export function takeItems(
  store: TaskStore,
  worker: string,
  expires_at: number | null,
  { id, states = ["queued"], most = 1 }: { id?: number; states?: Item["state"][]; most?: number } = {},
): Item[] {
  const [active] = itemsWhere(store, "state = 'active'");
  if (
    active &&
    (active.worker !== worker || (id ?? active.id) !== active.id || (active.expires_at === null && expires_at !== null))
  )
    throw new Failure(
      "queue_busy",
      `${active.worker} is integrating item ${active.id} (${active.task}). Wait for that.`,
    );
  const waiting = (): Item[] =>
    itemsWhere(store, `state IN (SELECT value FROM json_each(?)) ${QUEUE_ORDER} LIMIT ?`, JSON.stringify(states), most);
  const items = active ? [active] : id === undefined ? waiting() : [itemOf(store, id)];
  if (items.length === 0)
    throw new Failure(NOTHING_QUEUED, "Nothing is queued. `rutter task integrate enqueue ID` adds a completed task.");
  return items.map((item) => {
    if (!isLive(item)) throw new Failure("bad_state", `Item ${item.id} has left the queue: ${item.state}.`);
    store.set("task", store.task(item.task), { state: "integrating" });
    store.record({ id: item.task }, worker, "integrating", `Item ${item.id}.`);
    return store.set("integration", item, { state: "active", worker, expires_at });
  });
}

export const isLive = ({ state }: Item): boolean => state === "queued" || state === "active" || state === "verified";

export function requeue(store: TaskStore, item: Item, why: string): Item {
  store.set("task", store.task(item.task), { state: "completed" });
  store.record({ id: item.task }, item.worker ?? "", "queued again", why);
  return store.set("integration", item, { state: "queued", worker: null, expires_at: null, merged_commit: null });
}

/** Without being merged. The items that were verified together with it are tried again, since their merge holds its work. */
export function leaveQueue(store: TaskStore, item: Item, fields: Pick<Item, "state"> & Partial<Item>): Item {
  for (const other of itemsWhere(
    store,
    "state = 'verified' AND merged_commit = ? AND id != ?",
    item.merged_commit,
    item.id,
  ))
    requeue(store, other, `It was verified together with ${item.task}, which has left the queue.`);
  return store.set("integration", item, fields);
}

export function passItem(store: TaskStore, item: Item, actor: string, detail: string): Item {
  finish(store, store.task(item.task), "integrated", actor, detail);
  return store.set("integration", item, { state: "passed", detail });
}

/** The task is its owner's again, unless another has claimed its scope meanwhile. */
export function failItem(store: TaskStore, item: Item, actor: string, detail: string): Item {
  const task = store.task(item.task);
  const isFree = !rivalsIn(store)(task);
  const expires_at = isFree ? Date.now() + task.lease_ms : 0;
  store.set("task", task, { state: isFree ? "active" : "pending", expires_at, blocker: detail });
  store.record(task, actor, "returned", detail);
  const text = `${task.id} did not integrate. Mend this in ${task.workspace}, then complete and enqueue it again.\n${detail}`;
  post(store, "Rutter", `task:${task.id}`, text, task.id);
  if (!isFree && !task.has_ended)
    post(
      store,
      "Rutter",
      `agent:${task.actor}`,
      `${task.id} did not integrate. Claim it again when its scope is free.`,
      task.id,
    );
  return leaveQueue(store, item, { state: "failed", detail });
}
