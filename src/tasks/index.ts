import { Failure } from "../base/failure.ts";
import { sizeOf } from "../base/stat.ts";
import { counted } from "../base/words.ts";
import type { Feature } from "../operation/component.ts";
import { TASK_COMMANDS } from "./commands.ts";
import { CONTROL_COMMANDS } from "./control.ts";
import { currentStore } from "./expiry.ts";
import { LOOP_COMMANDS } from "./loops.ts";
import { taskGraph } from "./picture.ts";
import { QUEUE_COMMANDS } from "./queue/commands.ts";
import { storePath, writableStore } from "./store.ts";

export const feature: Feature = {
  name: "tasks",
  operations: [...TASK_COMMANDS, taskGraph, ...QUEUE_COMMANDS, ...CONTROL_COMMANDS, ...LOOP_COMMANDS],
  sections: [],
  overview: async (context) => (await import("./overview.ts")).overviewOf(context),
  prepare: (context) => void writableStore(context),
  hasState: (project) => sizeOf(storePath(project)) > 0,
  subagents: async () => (await import("./roles.ts")).ROLES,

  async verify(context) {
    const store = currentStore(context);
    const [verdict] = store.column("PRAGMA quick_check(1)");
    if (verdict !== "ok") throw new Failure("store_damaged", `${storePath(context.project)} is damaged: ${verdict}`);
    const [count] = store.column("SELECT count(*) FROM task");
    const { leases } = store.board();
    return { summary: `${counted(Number(count), "task")}, ${leases.length} claimed`, probes: {} };
  },
};
