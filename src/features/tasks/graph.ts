// Tasks, what they wait for, and plans.
import { Failure } from "../../core/base/failure.ts";
import { type Caller, notOwner, oversees } from "./callers.ts";
import { globsOfScope, overlap } from "./scopes.ts";
import { leasedAmong, sharedIn } from "./shared-paths.ts";
import type { Task, TaskStore } from "./store.ts";

const PLAN_DEPTH = 8;

export const IN_ORDER = "ORDER BY priority DESC, seq";

/** What the row named `task` waits for: its own dependencies, and those of the plans above it. */
const UNMET = `
  WITH RECURSIVE line(id, parent) AS (
    SELECT task.id, task.parent UNION ALL SELECT above.id, above.parent FROM task above JOIN line ON above.id = line.parent
  )
  SELECT needed.id FROM line CROSS JOIN dependency ON dependency.task = line.id CROSS JOIN task needed ON needed.id = needs
  WHERE needed.state != 'integrated'`;

const PARTS = "SELECT 1 FROM task part WHERE part.parent = task.id AND +part.state != 'cancelled'";

/** Most tasks are, which spares them the walk. */
const IS_ALONE = "task.parent IS NULL AND NOT EXISTS (SELECT 1 FROM dependency WHERE dependency.task = task.id)";

export const IS_READY = `state = 'pending' AND NOT EXISTS (${PARTS}) AND (${IS_ALONE} OR NOT EXISTS (${UNMET}))`;

/** With those whose agent has ended. */
export const IS_CLAIMABLE = `(${IS_READY} OR state = 'active' AND has_ended)`;

export const waitsFor = (store: TaskStore, { id }: Task): string[] =>
  JSON.parse(
    store.column(`SELECT (SELECT json_group_array(DISTINCT id) FROM (${UNMET})) FROM task WHERE id = ?`, id)[0] ?? "[]",
  );

export const subtasksOf = (store: TaskStore, { id }: Task): Task[] => store.tasks("parent = ? ORDER BY seq", id);

export const isPlan = (store: TaskStore, { id }: Task): boolean =>
  store.column(`SELECT 1 FROM task WHERE id = ? AND EXISTS (${PARTS})`, id).length > 0;

export const isOver = ({ state }: Task): boolean => state === "integrated" || state === "cancelled";

/**
 * Finds a task whose scope stands in the way of another's: a claimed one, or for one more lease, work that waits to be merged.
 * A lease that runs out in the middle of a change counts until the next one has expired it.
 */
export function rivalsIn(store: TaskStore): (task: Task) => Task | undefined {
  const isShared = sharedIn(store.project);
  const reserved = store
    .tasks("expires_at > 0 AND (state = 'active' OR expires_at > ?)", Date.now())
    .map((task) => ({ task, leased: leasedAmong(task.globs, isShared) }));
  return ({ id, globs }) => {
    const own = reserved.length > 0 ? leasedAmong(globs, isShared) : [];
    return reserved.find(({ task, leased }) => task.id !== id && overlap(own, leased))?.task;
  };
}

export function refuseOverlap(store: TaskStore, task: Task): void {
  const rival = rivalsIn(store)(task);
  if (!rival) return;
  const held = rival.has_ended ? "whose agent has ended, so that you could claim it" : `which ${rival.owner} holds`;
  const how = rival.state === "active" ? held : "whose work waits to be integrated";
  throw new Failure(
    "scope_conflict",
    `The scope of ${task.id} overlaps that of ${rival.id} (${rival.scopes.join(", ")}), ${how}. Wait for it, or narrow the scope.`,
  );
}

/** A task's start waits for its plan's start and its dependencies' ends. Its end waits for its subtasks' ends too. */
function refuseCycle(store: TaskStore, { id }: Task): void {
  const [isLoop] = store.column(
    `WITH RECURSIVE step(id, is_start) AS (
       SELECT needs, 0 FROM dependency WHERE task = ?1
       UNION SELECT parent, 1 FROM task WHERE id = ?1 AND parent IS NOT NULL
       UNION SELECT needs, 0 FROM step CROSS JOIN dependency ON dependency.task = step.id
       UNION SELECT parent, 1 FROM step CROSS JOIN task ON task.id = step.id WHERE parent IS NOT NULL
       UNION SELECT task.id, 0 FROM step CROSS JOIN task ON task.parent = step.id WHERE NOT is_start
     ) SELECT 1 FROM step WHERE id = ?1 LIMIT 1`,
    id,
  );
  if (isLoop) throw new Failure("dependency_cycle", `${id} would then wait for itself. Nothing was changed.`);
}

/** A plan is done when all its subtasks are, and opens again with a new one. */
export function settlePlan(store: TaskStore, { parent }: Task, actor: string): void {
  const plan = parent ? store.task(parent) : undefined;
  if (!plan || (plan.state !== "pending" && plan.state !== "integrated")) return;
  const states = store.column("SELECT DISTINCT state FROM task WHERE parent = ? AND +state != 'cancelled'", plan.id);
  const state = states.join() === "integrated" ? "integrated" : "pending";
  if (state === plan.state) return;
  store.record(plan, actor, state === "pending" ? "reopened" : state, "By its subtasks.");
  settlePlan(store, store.set("task", plan, { state }), actor);
}

export function finish(store: TaskStore, task: Task, state: "integrated" | "cancelled", actor: string, why = ""): Task {
  const finished = store.set("task", task, { state, expires_at: 0, blocker: null });
  store.record(task, actor, state, why);
  settlePlan(store, task, actor);
  return finished;
}

export interface Fields {
  id: string;
  title?: string;
  priority?: number;
  scope?: string[];
  depends_on?: string[];
  note?: string;
}

function setDependencies(store: TaskStore, task: Task, needs: string[]): void {
  store.run("DELETE FROM dependency WHERE task = ?", task.id);
  for (const id of needs) store.run("INSERT OR IGNORE INTO dependency VALUES (?, ?)", task.id, store.task(id).id);
}

function planFor(store: TaskStore, id: string): Task {
  const plan = store.task(id);
  if (plan.state !== "pending" && plan.state !== "integrated")
    throw new Failure("bad_state", `${plan.id} is ${plan.state}, so it takes no subtasks.`);
  let depth = 1;
  for (let above = plan; above.parent; above = store.task(above.parent)) depth++;
  if (depth > PLAN_DEPTH) throw new Failure("too_deep", `Plans nest ${PLAN_DEPTH} deep at most.`);
  return plan;
}

export function createTask(store: TaskStore, fields: Fields & { parent?: string }, { actor, root }: Caller): Task {
  const { id, title = id, priority = 0, scope = [], depends_on = [], note, parent } = fields;
  if (store.tasks("id = ?", id)[0])
    throw new Failure("task_exists", `There is a task ${id} already. Choose another id.`);
  store.run(
    "INSERT INTO task (id, title, priority, parent, scopes, globs, creator, created_at) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
    ...[id, title, priority, parent ? planFor(store, parent).id : null],
    ...[JSON.stringify(scope), JSON.stringify(globsOfScope(scope, root)), actor, Date.now()],
  );
  const task = store.task(id);
  setDependencies(store, task, depends_on);
  // Nothing can wait for a new task but its plan, or itself.
  if (parent || depends_on.some((other) => other.toLowerCase() === id.toLowerCase())) refuseCycle(store, task);
  store.record(task, actor, "created");
  if (note) store.record(task, actor, "note", note);
  settlePlan(store, task, actor);
  return task;
}

/** Anyone may add a note. */
export function editTask(store: TaskStore, { id, note, ...fields }: Fields, caller: Caller): Task {
  const { title, priority, scope, depends_on } = fields;
  let task = store.task(id);
  const changes = Object.entries(fields).filter(([, value]) => value !== undefined);
  if (changes.length > 0) {
    if (isOver(task)) throw new Failure("bad_state", `${task.id} is ${task.state}, and takes only notes.`);
    if (task.state !== "pending" && !oversees(caller, task)) throw notOwner(task);
    task = store.set("task", task, {
      title,
      priority,
      scopes: scope,
      globs: scope && globsOfScope(scope, caller.root),
    });
    if (scope && task.expires_at > Date.now()) refuseOverlap(store, task);
    if (depends_on) {
      setDependencies(store, task, depends_on);
      refuseCycle(store, task);
    }
    store.record(task, caller.actor, "edited", changes.map(([name, value]) => `${name}: ${value}`).join("; "));
  }
  if (note) store.record(task, caller.actor, "note", note);
  return task;
}
