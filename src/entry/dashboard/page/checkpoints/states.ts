import type { OutputOf } from "../core/api.ts";
import type { StateOf } from "../parts/states.tsx";

export type Entry = OutputOf<"undo_list">["entries"][number];

export const statesOf = ({ kind, isRestored }: Entry): StateOf<"checkpoint">[] =>
  isRestored ? [kind, "done"] : [kind];
