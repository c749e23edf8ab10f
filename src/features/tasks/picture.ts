// A bounded part of the task graph, with the leases and the queue. It ends no lease, so one may have run out.
import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { columns, counted, holds } from "../../core/base/words.ts";
import { spellingsOf } from "../../core/operation/actors.ts";
import { oneLine } from "../../core/operation/schemas.ts";
import { snapshot } from "../../core/store/database.ts";
import { isPlan } from "./graph.ts";
import { IS_LIVE, itemsWhere, QUEUE_ORDER } from "./queue/items.ts";
import { landedStore } from "./queue/landing.ts";
import { defineCommand } from "./schemas.ts";
import { STATES, type Task, type TaskStore } from "./store.ts";
import { isoTime, itemView, taskView } from "./views.ts";
import { renderTasks } from "./wording.ts";

const ITEMS_LISTED = 50;
const ENDED_ITEMS_LISTED = 5;

/** Work under way first. Of what is over, the latest. */
const BY_INTEREST = `ORDER BY state IN ('integrated', 'cancelled'), state = 'pending',
  iif(state IN ('integrated', 'cancelled'), seq, priority) DESC, seq`;

export function countsByState(store: TaskStore): Record<Task["state"], number> {
  const rows = store.all<{ state: string; count: number }>("SELECT state, count(*) AS count FROM task GROUP BY state");
  const counts = STATES.map((state) => [state, rows.find((row) => row.state === state)?.count ?? 0]);
  return Object.fromEntries(counts);
}

/** Those that wait for a cancelled task, and so can never be ready. */
export const strandedTasks = (store: TaskStore): string[] =>
  store.column(`SELECT DISTINCT waiting.id FROM dependency JOIN task needed ON needed.id = needs JOIN task waiting ON waiting.id = task
    WHERE needed.state = 'cancelled' AND waiting.state = 'pending'`);

const idsMatching = (store: TaskStore, match: string): string[] =>
  store
    .all<Pick<Task, "id" | "title" | "owner" | "actor">>("SELECT id, title, owner, actor FROM task")
    .filter(({ id, title, owner, actor }) => holds([id, title, ...[owner, actor].flatMap(spellingsOf)], match))
    .map(({ id }) => id);

/** Those that match come first, then what they depend on and what depends on them. */
function chosen(store: TaskStore, match: string | undefined, limit: number): { tasks: Task[]; matching: number } {
  const where = match ? "id IN (SELECT value FROM json_each(?1))" : "?1 = '' AND state != 'cancelled'";
  const ids = match ? JSON.stringify(idsMatching(store, match)) : "";
  const own = store.tasks(`${where} ${BY_INTEREST} LIMIT ?2`, ids, limit);
  const beside = store.tasks(
    `id NOT IN (SELECT value FROM json_each(?1)) AND state != 'cancelled' AND id IN (
       SELECT needs FROM dependency WHERE task IN (SELECT value FROM json_each(?1))
       UNION SELECT task FROM dependency WHERE needs IN (SELECT value FROM json_each(?1))
     ) ${BY_INTEREST} LIMIT ?2`,
    JSON.stringify(own.map(({ id }) => id)),
    limit - own.length,
  );
  const [matching] = store.column(`SELECT count(*) FROM task WHERE ${where}`, ids);
  return { tasks: [...own, ...beside], matching: Number(matching) };
}

function pictureOf(store: TaskStore, match: string | undefined, limit: number) {
  const { tasks, matching } = chosen(store, match, limit);
  const stranded = strandedTasks(store);
  const items = [
    ...itemsWhere(store, `${IS_LIVE} ${QUEUE_ORDER.replace("BY", "BY state = 'queued',")} LIMIT ?`, ITEMS_LISTED),
    ...itemsWhere(store, `NOT ${IS_LIVE} ORDER BY id DESC LIMIT ?`, ENDED_ITEMS_LISTED),
  ];
  return {
    counts: countsByState(store),
    matching,
    tasks: tasks.map((task) => ({
      ...taskView(store, task),
      is_plan: isPlan(store, task),
      is_stranded: stranded.includes(task.id),
    })),
    leases: store
      .tasks("state = 'active' ORDER BY expires_at LIMIT ?", ITEMS_LISTED)
      .map(({ id, title, owner, scopes, lease_ms, expires_at, has_ended }) => ({
        ...{ id, title, owner, scopes, lease_ms },
        expires_at: new Date(expires_at).toISOString(),
        agent_ended_at: isoTime(has_ended),
      })),
    queued: Number(store.column(`SELECT count(*) FROM integration WHERE ${IS_LIVE}`)[0]),
    queue: items.map((item) => ({ ...itemView(item), awaits_merge: item.state === "verified" })),
  };
}

export const taskGraph = defineCommand({
  name: "task_graph",
  summary: "Show the tasks that matter most now, what they wait for, the leases and the queue.",
  tier: "shell",
  unstored: ["match"],
  input: v.strictObject({ match: v.optional(oneLine(300)), limit: v.optional(wholeNumber(1, 1000), 40) }),
  cli: {
    positionals: ["match"],
    help: { match: "Only tasks whose id, title or owner holds this, with their neighbours", limit: "How many tasks" },
  },
  run({ match, limit }, context) {
    const store = landedStore({ ...context, isLooking: true });
    return snapshot(store.db, () => pictureOf(store, match, limit));
  },
  render({ tasks, matching, leases, queue }) {
    if (tasks.length === 0) return "There are no such tasks. `rutter task create ID TITLE --scope PATH` adds one.";
    const left = (until: string): string => {
      const minutes = Math.ceil((Date.parse(until) - Date.now()) / 60_000);
      return minutes > 0 ? `${minutes} min left` : "ran out";
    };
    const section = (title: string, rows: string[][]): string[] =>
      rows.length > 0 ? ["", title, ...columns(rows)] : [];
    return [
      renderTasks(tasks),
      ...(matching > tasks.length ? [`And ${counted(matching - tasks.length, "more", "more")}.`] : []),
      ...section(
        "Leases",
        leases.map(({ id, owner, expires_at }) => [id, owner, left(expires_at)]),
      ),
      ...section(
        "Queue",
        queue.map(({ id, task, state }) => [`${id}`, task, state]),
      ),
    ].join("\n");
  },
});
