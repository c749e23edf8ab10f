import type { Decision } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { SeenCall } from "../observed/learner.ts";
import { getAnywhere } from "../personal.ts";
import type { ShownPart } from "../push-log.ts";
import { renderBrief } from "../render.ts";
import { MemoryView } from "../view.ts";
import { choose } from "./ask.ts";
import type { Choice } from "./choose.ts";
import { errorLines } from "./error-lines.ts";
import { failureQuery } from "./failure-match.ts";
import { besideFailure } from "./observed-notes.ts";
import { NO_AUTHORITY, shownAt, wasShown } from "./shown.ts";

const CONTENT_ROOM = 1500;

async function unseenAmong(chosen: Choice[], context: Context): Promise<ShownPart[]> {
  if (chosen.length === 0) return [];
  const view = new MemoryView(context);
  const drifts = new (await import("../anchors/drift.ts")).Drifts(view);
  return chosen.flatMap(({ id, cause }) => {
    const memory = getAnywhere(view, id);
    return memory && !wasShown(context, memory, "shown-whole")
      ? { memory, cause, text: renderBrief(drifts.mark(memory), CONTENT_ROOM) }
      : [];
  });
}

/** The lessons that explain a failed command, whole, since the agent is about to act on the error. */
export async function recallOnFailure(
  seen: SeenCall,
  command: string,
  output: string,
  context: Context,
): Promise<{ shown: Decision | undefined; isKnown: boolean }> {
  const lines = errorLines(output);
  // A failure that printed nothing is a test or a search saying no.
  const chosen = lines.length > 0 ? await choose(failureQuery(command, lines), true, context) : [];
  const observed = besideFailure(seen, context);
  const written = await unseenAmong(chosen, context);
  const parts = [...written, ...observed.parts.filter(({ memory }) => !chosen.some(({ id }) => id === memory.id))];
  return {
    shown: shownAt(context, "failure", `Notes from earlier work that match this failure. ${NO_AUTHORITY}`, parts),
    isKnown: chosen.length > 0 || observed.isKnown,
  };
}
