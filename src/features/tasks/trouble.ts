import type { Task, TaskStore } from "./store.ts";

export type Trouble = "sent back" | "lease ran out" | "stranded";

/** Of the row named `task`: nobody has claimed it since its lease was ended. */
export const HAS_EXPIRED = `state = 'pending' AND attempt > 0 AND 'expired' = (
  SELECT event FROM history WHERE history.task = task.id AND event IN ('claimed', 'expired') ORDER BY seq DESC)`;

/** What holds a task up until someone steps in, which its state does not tell. */
export function troubleOf(store: TaskStore, task: Task, waitsFor: string[]): Trouble | null {
  const { id, state, blocker, attempt, expires_at } = task;
  const is = (one: string, condition: string): boolean =>
    store.column(`SELECT 1 FROM task WHERE id = ? AND ${condition}`, one).length > 0;
  if (state !== "pending" && state !== "active") return null;
  if (waitsFor.some((needed) => is(needed, "state = 'cancelled'"))) return "stranded";
  if (blocker) return "sent back";
  return (state === "active" ? expires_at <= Date.now() : attempt > 0 && is(id, HAS_EXPIRED)) ? "lease ran out" : null;
}
