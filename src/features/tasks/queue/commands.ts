import * as v from "valibot";
import { EXIT, Failure, usageFailure } from "../../../core/base/failure.ts";
import { choice } from "../../../core/base/issues.ts";
import { columns } from "../../../core/base/words.ts";
import { oneLine } from "../../../core/operation/schemas.ts";
import { type Caller, callerOf, notOwner, oversees, workerOf } from "../callers.ts";
import { change } from "../expiry.ts";
import { shortRef } from "../git.ts";
import { LEASE_MS, renew } from "../leases.ts";
import { defineCommand, Id, ItemId, LeaseMs, Name, OWNER_HELP, Prose } from "../schemas.ts";
import { storeOf, type TaskStore } from "../store.ts";
import { itemView } from "../views.ts";
import { itemTitle, tidiedLines } from "../wording.ts";
import { whatToMerge } from "./choosing.ts";
import {
  failItem,
  IS_LIVE,
  ITEM_STATES,
  type Item,
  isLive,
  itemOf,
  itemsWhere,
  passItem,
  QUEUE_ORDER,
  takeItems,
} from "./items.ts";
import { dropMergeRef, landedStore, tidyAfter } from "./landing.ts";
import { run } from "./run-command.ts";

const WORKER = { only: ["worker"], help: { worker: OWNER_HELP } };

const enqueue = defineCommand({
  name: "task_integrate_enqueue",
  summary: "Queue a completed task's commit to be merged and checked.",
  tier: "write",
  input: v.strictObject({
    id: Id,
    commit: v.optional(oneLine(200)),
    base_ref: v.optional(oneLine(200)),
    verify_command: v.optional(oneLine(2000)),
    owner: v.optional(Name),
  }),
  cli: {
    positionals: ["id"],
    only: ["owner", "verify_command"],
    help: {
      commit: "By default, the one at which it was completed",
      base_ref: "By default, the branch that it began from, or the main checkout's",
      verify_command: "A check or command to run in place of the project's checks. Only a person may give one",
      owner: OWNER_HELP,
    },
  },
  run({ id, commit, base_ref, verify_command = null, owner }, context) {
    const caller = callerOf(context, owner);
    if (verify_command && !caller.isPerson)
      throw usageFailure("Only a person may choose what verifies a task. Leave that out.");
    const { project } = context;
    const seen = landedStore(context).task(id);
    const { base, found, tip } = whatToMerge(seen, { commit, base_ref }, caller, project);
    return change(context, (store) => {
      const task = store.task(id);
      const [live] = itemsWhere(store, `task = ? AND ${IS_LIVE}`, task.id);
      if (live) throw new Failure("bad_state", `${task.id} is in the queue already, as item ${live.id}.`);
      if (task.state !== "completed" || task.attempt !== seen.attempt)
        throw new Failure("bad_state", `${task.id} has just been reopened.`);
      // Anyone may queue just what its owner completed.
      if (found !== task.work_commit && !oversees(caller, task)) throw notOwner(task);
      const columnsGiven = "task, work_commit, base_ref, verify_command, at";
      const item = store.run(
        `INSERT INTO integration (${columnsGiven}) VALUES (?, ?, ?, ?, ?)`,
        task.id,
        found,
        base,
        verify_command,
        Date.now(),
      );
      store.set("task", task, { work_commit: tip });
      if (task.expires_at > Date.now()) renew(store, task);
      store.record(task, caller.actor, "queued", `Item ${item}, commit ${found}.`);
      return itemView(itemOf(store, item));
    });
  },
  render: (item) => `${itemTitle(item)} is queued. \`rutter task integrate run\` tries it.`,
});

const claim = defineCommand({
  name: "task_integrate_claim",
  summary: "Take the first item in the queue, to integrate it some other way than by `run`.",
  tier: "write",
  input: v.strictObject({ worker: v.optional(Name), lease_ms: LeaseMs }),
  cli: { ...WORKER, help: { ...WORKER.help, lease_ms: "Until it is queued again; by default 30 minutes" } },
  run({ worker, lease_ms = LEASE_MS }, context) {
    const own = workerOf(callerOf(context, worker));
    landedStore(context);
    return itemView(change(context, (store) => takeItems(store, own, Date.now() + lease_ms))[0] as Item);
  },
  render: (item) => `${itemTitle(item)} is yours.`,
});

function itemFor(store: TaskStore, id: number, caller: Caller): Item {
  const item = itemOf(store, id);
  if (!isLive(item) || item.state === "queued")
    throw new Failure("bad_state", `Item ${id} is ${item.state}. Only one that is claimed or verified can be settled.`);
  if (item.state === "active" && item.worker !== workerOf(caller))
    throw new Failure("owner_mismatch", `${item.worker} is integrating item ${id}.`);
  return item;
}

const pass = defineCommand({
  name: "task_integrate_pass",
  summary: "Vouch that an item was checked and merged elsewhere, as by a pull request. An agent cannot.",
  tier: "shell",
  input: v.strictObject({ item: ItemId, evidence: Prose, worker: v.optional(Name) }),
  cli: {
    positionals: ["item"],
    help: { ...WORKER.help, evidence: "What shows it. It is kept as your word, not as a run" },
  },
  run({ item, evidence, worker }, context) {
    const caller = callerOf(context, worker);
    if (!caller.isPerson)
      throw new Failure(
        "needs_person",
        "Only a person can vouch for a merge. Use `rutter task integrate run`.",
        EXIT.needsPerson,
      );
    const passed = change(context, (store) =>
      itemOf(store, item).state === "passed"
        ? itemOf(store, item)
        : passItem(store, itemFor(store, item, caller), caller.actor, `On the word of ${caller.name}: ${evidence}`),
    );
    dropMergeRef(context.project, passed);
    return { ...itemView(passed), tidied: tidyAfter(storeOf(context), [storeOf(context).task(passed.task)]) };
  },
  render: (item) =>
    [`${itemTitle(item)} has passed, and ${item.task} is integrated.`, ...tidiedLines(item.tidied)].join("\n"),
});

const fail = defineCommand({
  name: "task_integrate_fail",
  summary: "Return a claimed or verified item's task to its owner.",
  tier: "write",
  input: v.strictObject({ item: ItemId, error: Prose, worker: v.optional(Name) }),
  cli: { ...WORKER, positionals: ["item"], help: { ...WORKER.help, error: "What the owner must mend" } },
  run({ item, error, worker }, context) {
    const caller = callerOf(context, worker);
    const failed = change(context, (store) => failItem(store, itemFor(store, item, caller), caller.actor, error));
    dropMergeRef(context.project, failed);
    return itemView(failed);
  },
  render: (item) => `${itemTitle(item)} has failed, and ${item.task} has gone back to its owner.`,
});

const list = defineCommand({
  name: "task_integrate_list",
  summary: "List the integration queue.",
  tier: "read",
  input: v.strictObject({ state: v.optional(choice(ITEM_STATES)) }),
  cli: { help: { state: `One of ${ITEM_STATES.join(", ")}` } },
  paged: true,
  run: ({ state = null }, context) => ({
    integrations: itemsWhere(landedStore(context), `?1 IS NULL OR state = ?1 ${QUEUE_ORDER}`, state).map(itemView),
  }),
  render: ({ integrations }) =>
    columns(
      integrations.map(({ id, state, task, commit, base_ref, detail }) => [
        ...[String(id), state, task, commit.slice(0, 8), shortRef(base_ref)],
        detail?.split("\n")[0]?.slice(0, 100) ?? "",
      ]),
    ).join("\n") || "The queue is empty.",
});

export const QUEUE_COMMANDS = [enqueue, claim, run, pass, fail, list];
