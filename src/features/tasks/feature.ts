import { Failure } from "../../core/base/failure.ts";
import { sizeOf } from "../../core/base/stat.ts";
import { counted } from "../../core/base/words.ts";
import type { Feature } from "../../core/operation/component.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { TASK_COMMANDS } from "./commands.ts";
import { CONTROL_COMMANDS } from "./control.ts";
import { currentStore } from "./expiry.ts";
import { LOOP_COMMANDS } from "./loops.ts";
import { followMove, misplacedTasks } from "./moving.ts";
import { taskGraph } from "./picture.ts";
import { QUEUE_COMMANDS } from "./queue/commands.ts";
import { TASKS_SECTION, WORKTREE_SECTION } from "./settings.ts";
import { storeOf, storePath, TASK_STORE, writableStore } from "./store.ts";

export { show as showTask } from "./commands.ts";
export { ITEM_MEANINGS, TASK_MEANINGS } from "./meanings.ts";
export { taskGraph };

/** Once it is delivered. */
const MESSAGE_KEPT_MS = 30 * DAY_MS;

export const feature: Feature = {
  name: "tasks",
  operations: [...TASK_COMMANDS, taskGraph, ...QUEUE_COMMANDS, ...CONTROL_COMMANDS, ...LOOP_COMMANDS],
  sections: [TASKS_SECTION, WORKTREE_SECTION],
  store: TASK_STORE,
  scratch: [{ folder: "tasks/" }],
  tidy(context) {
    const store = currentStore(context);
    store.change(() => store.run("DELETE FROM message WHERE delivered_at < ?", Date.now() - MESSAGE_KEPT_MS));
  },
  afterRestore: (context) => (sizeOf(storePath(context.project)) > 0 ? followMove(context) : undefined),
  afterLoss: (context) =>
    void storeOf(context).db.run(`
      DELETE FROM task WHERE NOT json_valid(scopes) OR NOT json_valid(globs);
      DELETE FROM dependency WHERE task NOT IN (SELECT id FROM task) OR needs NOT IN (SELECT id FROM task);
      DELETE FROM integration WHERE task NOT IN (SELECT id FROM task);
      UPDATE task SET parent = NULL WHERE parent NOT IN (SELECT id FROM task)`),
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),
  prepare: (context) => void writableStore(context),
  hasState: (project) => sizeOf(storePath(project)) > 0,
  subagents: async () => (await import("./roles.ts")).ROLES,

  async verify(context) {
    const store = currentStore(context);
    const moved = misplacedTasks(context).find(({ workspace }) => workspace)?.task;
    if (moved)
      throw new Failure(
        "project_moved",
        `The project has moved since ${moved.id} was claimed. Run \`rutter doctor --fix\`.`,
      );
    const [count] = store.column("SELECT count(*) FROM task");
    const { leases } = store.board();
    return { summary: `${counted(Number(count), "task")}, ${leases.length} claimed`, probes: {} };
  },
};
