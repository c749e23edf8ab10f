import type { TaskView } from "../../../../features/tasks/index.ts";
import type { OutputOf } from "../core/api.ts";
import type { StateOf } from "../parts/states.tsx";

export type Picture = OutputOf<"task_graph">;
export type Node = Picture["tasks"][number];

export const statesOf = ({ state, trouble }: TaskView): StateOf<"task">[] => (trouble ? [state, trouble] : [state]);

export const isOver = ({ state }: TaskView): boolean => state === "integrated" || state === "cancelled";

export const isUnderWay = (task: TaskView): boolean => task.state !== "pending" && !isOver(task);
