// What is printed as JSON. A change to these that would break a reader takes a new snapshot version.
import { waitsFor } from "./graph.ts";
import type { Message } from "./messages.ts";
import type { Item } from "./queue/items.ts";
import type { Task, TaskStore } from "./store.ts";
import { troubleOf } from "./trouble.ts";

export const isoTime = (ms: number | null): string | null => (ms ? new Date(ms).toISOString() : null);

export function taskView(store: TaskStore, task: Task) {
  const { id, title, state, priority, parent, scopes, attempt, base_ref, blocker } = task;
  const isClaimed = state !== "pending" && attempt > 0;
  const depends_on = store.column("SELECT needs FROM dependency WHERE task = ?", id);
  const waits_for = state === "pending" && (parent || depends_on.length > 0) ? waitsFor(store, task) : [];
  return {
    ...{ id, title, state, priority, parent, scopes, depends_on, attempt, base_ref, blocker, waits_for },
    trouble: troubleOf(store, task, waits_for),
    owner: isClaimed ? task.owner : null,
    actor: isClaimed ? task.actor : null,
    workspace: task.workspace || null,
    lease_expires_at: isoTime(state === "active" ? task.expires_at : null),
    commit: task.work_commit,
    created_at: isoTime(task.created_at),
  };
}

export const itemView = ({ work_commit, at, expires_at, ...rest }: Item) => ({
  ...rest,
  commit: work_commit,
  queued_at: isoTime(at),
  lease_expires_at: isoTime(rest.state === "active" ? expires_at : null),
});

export const messageView = ({ id, at, sender, address, task, text, delivered_at, delivered_to }: Message) => ({
  ...{ id, from: sender, to: address, task, text, delivered_to },
  status: delivered_at ? "delivered" : "queued",
  sent_at: isoTime(at),
  delivered_at: isoTime(delivered_at),
});

export type TaskView = ReturnType<typeof taskView>;
export type ItemView = ReturnType<typeof itemView>;
export type MessageView = ReturnType<typeof messageView>;
