// Takes what waits in the queue, has it tried, and acts on the verdicts.

import { mkdirSync } from "node:fs";
import { Failure, messageOf } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { mustGit } from "../../../core/project/git.ts";
import { commitOf } from "../../../core/project/revisions.ts";
import { tryLock } from "../../../core/store/lock.ts";
import { loadForTasks } from "../../evidence/index.ts";
import { tasksDir } from "../board.ts";
import { change, integratorLock } from "../expiry.ts";
import { contains, ownTip, shortRef } from "../git.ts";
import { storeOf, type TaskStore, writableStore } from "../store.ts";
import { strayed, straysOf } from "../work.ts";
import type { Tidied } from "../worktrees/tidy.ts";
import { movedSince } from "./choosing.ts";
import { failItem, type Item, itemOf, itemsWhere, leaveQueue, requeue, takeItems } from "./items.ts";
import { advance, landedStore, mergeRef, settleLanded, tidyAfter } from "./landing.ts";
import { tryTogether, type Verdict } from "./trial.ts";

/** Finding one bad item among these takes five more runs. */
const MOST_TOGETHER = 32;

export interface Integration {
  item: Item;
  outcome: Verdict["outcome"];
  conflicts: string[];
  advanced: boolean;
  /** Why the branch did not move, when that was asked for. */
  refusal?: string;
}

export interface Request {
  id?: number;
  advances: boolean;
  worker: string;
}

/** What rules an item out before any merge. */
function objectionTo(item: Item, base: string | undefined, store: TaskStore): Verdict | undefined {
  const { project } = store;
  const unobserved = (detail: string): Verdict => ({ item, outcome: "unobserved", detail });
  if (!base) return unobserved(`${shortRef(item.base_ref)} is gone.`);
  if (/\[erased\]|erased-[\da-f]{6}/.test(item.verify_command ?? ""))
    return unobserved("Part of its verify command has been erased, so it was not run. Enqueue it again.");
  try {
    const task = store.task(item.task);
    const tip = ownTip(project, task);
    if (tip && task.work_commit && !contains(project.mainRoot, task.work_commit, tip))
      return unobserved(movedSince(task));
    const strays = straysOf(store, task, base, item.work_commit);
    return strays.length > 0 ? { item, outcome: "failed", detail: strayed(task, strays).message } : undefined;
  } catch (error) {
    return unobserved(messageOf(error));
  }
}

function settle(store: TaskStore, item: Item, { outcome, detail }: Verdict, worker: string): Item {
  if (outcome === "failed" || outcome === "conflict") return failItem(store, item, worker, detail);
  store.record({ id: item.task }, worker, outcome === "passed" ? "verified" : outcome, detail);
  if (outcome === "passed") return store.set("integration", item, { state: "verified", detail });
  // Checks that could not run are no fault of the work, and must not block the queue either.
  store.set("task", store.task(item.task), { state: "completed" });
  return leaveQueue(store, item, { state: "unobserved", detail });
}

class QueueRun {
  readonly results = new Map<number, Integration>();
  readonly tidied: Tidied[] = [];
  /** The commits that have passed in this run, with the command that they passed. */
  private readonly sound = new Set<string>();
  private readonly store: TaskStore;

  /** `verified` are the items that were so before this run took them. */
  constructor(
    private readonly request: Request,
    private readonly verified: Item[],
    private readonly context: Context,
  ) {
    this.store = storeOf(context);
  }

  /** Those that still wait for this run. Anyone may cancel or reopen one meanwhile. */
  waiting(items: Item[]): Item[] {
    return items.map(({ id }) => itemOf(this.store, id)).filter(({ state }) => state === "active");
  }

  async tryNext(group: [Item, ...Item[]]): Promise<void> {
    const base = commitOf(this.context.project.mainRoot, group[0].base_ref);
    const objections = group.flatMap((item) => objectionTo(item, base, this.store) ?? []);
    if (!base || objections.length > 0) return this.conclude(objections, base);
    const isSound = this.sound.has(`${base} ${group[0].verify_command}`);
    const verdicts = this.earlierVerdicts(group, base) ?? (await tryTogether(group, base, isSound, this.context));
    // A merge that holds work which was withdrawn meanwhile must not land.
    if (this.waiting(group).length < group.length) return;
    await this.conclude(verdicts, base);
  }

  /** Just these were verified together, on this very commit. */
  private earlierVerdicts(group: Item[], base: string): Verdict[] | undefined {
    const merged = group[0]?.merged_commit ?? undefined;
    const together = this.verified.filter((item) => item.merged_commit === merged && item.base_commit === base);
    const isSame = together.length === group.length && group.every(({ id }) => together.some((one) => one.id === id));
    return isSame ? group.map((item) => ({ item, outcome: "passed", detail: item.detail ?? "", merged })) : undefined;
  }

  private async conclude(verdicts: Verdict[], base: string | undefined): Promise<void> {
    const { context, request } = this;
    const { recordIntegration } = await loadForTasks();
    for (const verdict of verdicts) {
      const { item, outcome, merged, runs, conflicts = [] } = verdict;
      const facts = base && merged && runs && outcome !== "conflict" && { base, merged, outcome, runs };
      const ledger_seq = facts
        ? recordIntegration({ task: item.task, commit: item.work_commit, ...facts }, context)
        : undefined;
      if (outcome === "passed") mustGit(context.project.mainRoot, ["update-ref", mergeRef(item), merged as string]);
      const fields = { base_commit: base ?? null, merged_commit: merged ?? null, ledger_seq };
      change(context, (store) => {
        for (const own of this.waiting([item]))
          this.results.set(item.id, {
            item: settle(store, store.set("integration", own, fields), verdict, request.worker),
            ...{ outcome, conflicts, advanced: false },
          });
      });
    }
    const passed = verdicts.filter(({ outcome }) => outcome === "passed");
    if (base && passed[0]?.merged)
      this.land(
        passed.map(({ item }) => itemOf(this.store, item.id)),
        base,
        passed[0].merged,
      );
  }

  private land(items: Item[], base: string, merged: string): void {
    const [first] = items as [Item];
    this.sound.add(`${merged} ${first.verify_command}`);
    const moves = this.request.advances && merged !== base && items.every(({ state }) => state === "verified");
    let refusal: string | undefined;
    try {
      if (moves) advance(this.context.project, first, base, merged);
    } catch (error) {
      refusal = messageOf(error);
    }
    this.tidied.push(...tidyAfter(this.store, settleLanded(this.store)));
    for (const { id } of items) {
      const result = this.results.get(id);
      if (result) Object.assign(result, { item: itemOf(this.store, id), advanced: moves && !refusal, refusal });
    }
  }
}

export async function runQueue(
  request: Request,
  context: Context,
): Promise<{ results: Integration[]; tidied: Tidied[] }> {
  const { id, advances, worker } = request;
  writableStore(context);
  mkdirSync(tasksDir(context.project), { recursive: true });
  // Before the lock is taken, under which a dead integrator would look alive.
  const verified = itemsWhere(landedStore(context), "state = 'verified'");
  using lock = tryLock(integratorLock(context), 200);
  if (!lock) throw new Failure("queue_busy", "Another integration is running. One goes at a time.");
  const states: Item["state"][] = advances ? ["queued", "verified"] : ["queued"];
  const taken = change(context, (store) => takeItems(store, worker, null, { id, states, most: MOST_TOGETHER }));
  const run = new QueueRun(request, verified, context);
  try {
    for (let [first, ...rest] = run.waiting(taken); first; [first, ...rest] = run.waiting(taken)) {
      const { base_ref, verify_command } = first;
      await run.tryNext([
        first,
        ...rest.filter((one) => one.base_ref === base_ref && one.verify_command === verify_command),
      ]);
    }
  } catch (error) {
    const detail = messageOf(error);
    for (const item of run.waiting(taken)) {
      const queued = change(context, (store) => requeue(store, item, detail));
      run.results.set(item.id, { item: { ...queued, detail }, outcome: "unobserved", conflicts: [], advanced: false });
    }
  }
  if (run.results.size === 0) throw new Failure("bad_state", "What was being tried has left the queue meanwhile.");
  return { results: [...run.results.values()], tidied: run.tidied };
}
