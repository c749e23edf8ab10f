import type { Status } from "../../../status/gather.ts";
import type { Params } from "../core/route.ts";
import { checkId } from "../evidence/ids.ts";

export type Need = Status["needs"][number];

/** Where one of the things that a need is about is shown. */
export function placeOf({ part, kind }: Need, subject?: string): { view: string; params: Params } {
  if (kind === "undone") return { view: "checkpoints", params: { id: subject } };
  if (kind === "stale") return { view: part, params: { show: "stale", id: subject } };
  return { view: part, params: { id: subject && part === "evidence" ? checkId(subject) : subject } };
}
