// Nothing runs in the background: what has run out is settled by whoever looks next.
import { bestEffort } from "../../core/project/log.ts";
import { isHeld } from "../../core/store/lock.ts";
import { tasksDir } from "./board.ts";
import { isTerminal } from "./callers.ts";
import { post } from "./messages.ts";
import { type Item, itemsWhere, requeue } from "./queue/items.ts";
import { type Place, storeOf, type Task, type TaskStore, writableStore } from "./store.ts";

export const integratorLock = ({ project }: Pick<Place, "project">): string => `${tasksDir(project)}/integrator.lock`;

export const lapsedTasks = (store: TaskStore): Task[] =>
  store.tasks("state = 'active' AND +expires_at <= ?", Date.now());

/** An item that is being run has no lease. Its process holds a lock, which the kernel frees however that ends. */
const lapsedItems = (store: TaskStore): Item[] =>
  itemsWhere(store, "state = 'active'").filter(({ expires_at }) =>
    expires_at === null ? !isHeld(integratorLock(store)) : expires_at <= Date.now(),
  );

function expire(store: TaskStore): void {
  for (const task of lapsedTasks(store)) {
    store.set("task", task, { state: "pending", expires_at: 0 });
    store.record(task, task.actor, "expired");
    const text = `Your lease on ${task.id} ran out, and its scope is free to others. Claim it again before you go on with it.`;
    if (!task.has_ended && !isTerminal(task.actor)) post(store, "Rutter", `agent:${task.actor}`, text, task.id);
  }
  for (const item of lapsedItems(store)) requeue(store, item, "Its integrator is gone.");
}

const isBehind = (store: TaskStore): boolean => lapsedTasks(store).length + lapsedItems(store).length > 0;

/** One atomic change, to a store in which nothing has run out. */
export function change<Result>(place: Place, work: (store: TaskStore) => Result): Result {
  const store = writableStore(place);
  // Apart first, so that a refusal does not undo it.
  if (isBehind(store)) store.change(() => expire(store));
  return store.change(() => {
    expire(store);
    return work(store);
  });
}

export function currentStore(place: Place): TaskStore {
  const store = storeOf(place);
  if (place.isLooking) return store;
  bestEffort(place.project, "task expiry", () => {
    if (isBehind(store)) store.change(() => expire(store));
  });
  return store;
}
