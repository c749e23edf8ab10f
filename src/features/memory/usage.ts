import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { type Counts, openTallies } from "../../core/store/tallies.ts";
import type { ShownPart } from "./push-log.ts";

export const BY_MEMORY = "memory";
export const BY_MOMENT = "memory-moment";

/** When memory is shown unasked. */
export const MOMENTS = [
  "prompt",
  "failure",
  "warning",
  "anchor",
  "opening",
  "subagent",
  "handoff",
  "capture",
  "policy",
] as const;
export type Moment = (typeof MOMENTS)[number];

/** Near enough for English and code, and the same for every model. */
const tokensIn = (text: string): number => Math.ceil(text.length / 4);

function tally({ project, resources, isTrial, isLooking }: Context, kind: string, entries: [string, Counts][]): void {
  if (!isTrial && !isLooking) bestEffort(project, "memory counts", () => resources.use(openTallies).add(kind, entries));
}

export function noteFetched(context: Context, memories: { id: string }[]): void {
  tally(
    context,
    BY_MEMORY,
    memories.map(({ id }) => [id, { fetched: 1 }]),
  );
}

/** `text` is all that the model is given, and `parts` are the memories in it. */
export function noteShown(context: Context, moment: Moment, text: string, parts: ShownPart[] = []): void {
  tally(context, BY_MOMENT, [[moment, { times: 1, tokens: tokensIn(text) }]]);
  tally(
    context,
    BY_MEMORY,
    parts.map((part) => [part.memory.id, { pushed: 1, tokens: tokensIn(part.text) }]),
  );
}
