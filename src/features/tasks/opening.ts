// Who is at work, and what an agent is told of the tasks when it starts.
import { counted } from "../../core/base/words.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { frame } from "../../core/operation/frame.ts";
import { bestEffort } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { heldBy, type Worker } from "./board.ts";
import { detailsOf } from "./details.ts";
import { change } from "./expiry.ts";
import { IS_READY } from "./graph.ts";
import { leaveTasks, resumeCleared } from "./leases.ts";
import { itemsWhere, requeue } from "./queue/items.ts";
import { landedStore } from "./queue/landing.ts";
import { REVIEWER } from "./role-names.ts";
import { taskView } from "./views.ts";
import { renderDetails, renderTasks } from "./wording.ts";

const AGENT_KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const SHOWN = 8;

export function noteStart({ actor, agent = "main", root }: Worker, wasCleared: boolean, context: Context): void {
  if (context.isTrial || !hasState(context.project)) return;
  bestEffort(context.project, "task agents", () =>
    change(context, (store) => {
      if (wasCleared) resumeCleared(store, actor);
      store.run("DELETE FROM agent WHERE coalesce(ended_at, started_at) < ?", Date.now() - AGENT_KEPT_MS);
      store.run(
        "INSERT INTO agent VALUES (?, ?, ?, ?, NULL) ON CONFLICT DO UPDATE SET ended_at = NULL",
        actor,
        agent,
        root,
        Date.now(),
      );
    }),
  );
}

export function noteEnd(context: Context): void {
  const { actor } = context;
  if (!hasState(context.project)) return;
  const isOurs = (column: string): string => `(${column} = ?1 OR instr(${column}, ?1 || ':') = 1)`;
  change(context, (store) => {
    store.run(`UPDATE agent SET ended_at = ?2 WHERE ended_at IS NULL AND ${isOurs("actor")}`, actor, Date.now());
    store.run(`DELETE FROM loop WHERE ${isOurs("holder")} AND at < ?2`, actor, Date.now() - AGENT_KEPT_MS);
    store.run(`UPDATE loop SET state = 'stopped' WHERE state = 'running' AND ${isOurs("holder")}`, actor);
    leaveTasks(store, actor);
    for (const item of itemsWhere(store, `state = 'active' AND expires_at IS NOT NULL AND ${isOurs("worker")}`, actor))
      requeue(store, item, "Its integrator has ended.");
  });
}

/** Nothing where there is no open task. */
export function briefing(worker: Worker, context: Context): string | undefined {
  const store = landedStore(context);
  const active = store.tasks("state = 'active'");
  const held = heldBy(worker, active);
  const others = active.filter((task) => !held.includes(task) && !task.has_ended);
  const left = active.filter((task) => !held.includes(task) && task.has_ended);
  const waiting =
    worker.agent === REVIEWER ? store.tasks(`state = 'completed' ORDER BY expires_at DESC LIMIT ${SHOWN}`) : [];
  const [ready = "0"] =
    worker.actor === sessionOf(worker.actor) && held.length === 0
      ? store.column(`SELECT count(*) FROM task WHERE ${IS_READY}`)
      : [];
  const table = (tasks: typeof active): string =>
    renderTasks(tasks.slice(0, SHOWN).map((task) => taskView(store, task)));
  const whole = (tasks: typeof active): string =>
    tasks
      .slice(0, 2)
      .map(({ id }) => renderDetails({ ...detailsOf(store, id, false), history: [] }).slice(0, 900))
      .join("\n");
  const parts = [
    held.length > 0 &&
      `You work under this task, and edits outside its scope are refused. task_show has the rest.\n${whole(held)}`,
    waiting.length > 0 &&
      `Completed, and open to review with task_show and diff:\n${waiting.length > 2 ? table(waiting) : whole(waiting)}`,
    others.length > 0 && `Claimed by others, whose files you must leave alone:\n${table(others)}`,
    left.length > 0 && `Left unfinished by an agent that has ended. task_claim takes one over:\n${table(left)}`,
    ready !== "0" &&
      `${counted(Number(ready), "task is", "tasks are")} ready. Claim one only if you are asked to work on them.`,
  ].filter(Boolean);
  return parts.length > 0 ? frame("tasks", parts.join("\n"), 3000) : undefined;
}
