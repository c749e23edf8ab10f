import { mkdirSync } from "node:fs";
import { Failure, messageOf } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { tryLock } from "../../../core/store/lock.ts";
import { tasksDir } from "../board.ts";
import type { Caller } from "../callers.ts";
import { change, integratorLock } from "../expiry.ts";
import { storeOf, type TaskStore, writableStore } from "../store.ts";
import { strayed, straysOf } from "../work.ts";
import { contains, ownTip, shortRef } from "../worktrees.ts";
import { movedSince } from "./choosing.ts";
import { failItem, type Item, itemOf, passItem, requeue, takeItem } from "./items.ts";
import { advance, dropMergeRef, landedStore } from "./landing.ts";
import { type Trial, tryMerge } from "./trial.ts";

export interface Integration extends Pick<Trial, "outcome" | "conflicts"> {
  item: Item;
  advanced: boolean;
  /** Why the branch did not move, when that was asked for. */
  refusal?: string;
}

function trialOf(item: Item, base: string, context: Context): Trial | Promise<Trial> {
  const store = storeOf(context);
  const task = store.task(item.task);
  const tip = ownTip(context.project, task);
  if (tip && task.work_commit && !contains(context.project.mainRoot, task.work_commit, tip))
    throw new Failure("branch_moved", movedSince(task));
  const strays = straysOf(store, task, base, item.work_commit);
  if (strays.length > 0)
    return {
      outcome: "failed",
      detail: strayed(task, strays).message,
      merged_commit: null,
      ledger_seq: null,
      conflicts: [],
    };
  return tryMerge(item, task.title, base, context);
}

function settle(store: TaskStore, item: Item, { outcome, detail }: Trial, actor: string): Item {
  if (outcome === "failed" || outcome === "conflict") return failItem(store, item, actor, detail);
  store.record({ id: item.task }, actor, outcome === "passed" ? "verified" : outcome, detail);
  if (outcome === "passed") return store.set("integration", item, { state: "verified", detail });
  // Checks that could not run are no fault of the work, and must not block the queue either.
  store.set("task", store.task(item.task), { state: "completed" });
  return store.set("integration", item, { state: "unobserved", detail });
}

export async function runItem(
  id: number | undefined,
  advances: boolean,
  { actor }: Caller,
  context: Context,
): Promise<Integration> {
  const { project } = context;
  writableStore(context);
  mkdirSync(tasksDir(project), { recursive: true });
  // Before the lock is taken, under which a dead integrator would look alive.
  landedStore(context);
  using lock = tryLock(integratorLock(context), 200);
  if (!lock) throw new Failure("queue_busy", "Another integration is running. One goes at a time.");
  const taken = change(context, (store) =>
    takeItem(store, actor, null, { id, states: advances ? ["queued", "verified"] : ["queued"] }),
  );
  const stillOurs = (store: TaskStore): Item => {
    const item = itemOf(store, taken.id);
    if (item.state === "active") return item;
    throw new Failure("bad_state", `Item ${item.id} was ${item.state} while its checks ran.`);
  };
  const base = commitOf(project.mainRoot, taken.base_ref);
  let trial: Trial;
  try {
    if (!base) throw new Failure("bad_ref", `${shortRef(taken.base_ref)} is gone.`);
    trial = await trialOf(taken, base, context);
  } catch (error) {
    trial = { outcome: "unobserved", detail: messageOf(error), merged_commit: null, ledger_seq: null, conflicts: [] };
  }
  const { outcome, conflicts, merged_commit, ledger_seq, detail } = trial;
  const item = change(context, (store) => {
    const tried = store.set("integration", stillOurs(store), { base_commit: base ?? null, merged_commit, ledger_seq });
    return detail.includes("It was interrupted.") ? requeue(store, tried, detail) : settle(store, tried, trial, actor);
  });
  const result = { outcome, conflicts, item, advanced: false };
  if (outcome !== "passed" || !base || !merged_commit) return result;
  if (!advances || merged_commit === base) return { ...result, item: itemOf(landedStore(context), item.id) };
  try {
    advance(project, item, base, merged_commit);
  } catch (error) {
    return { ...result, refusal: messageOf(error) };
  }
  dropMergeRef(project, item);
  const passed = change(context, (store) => {
    const now = itemOf(store, item.id);
    return now.state === "verified" ? passItem(store, now, actor, detail) : now;
  });
  return { ...result, item: passed, advanced: true };
}
