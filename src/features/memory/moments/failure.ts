import type { Context } from "../../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../../core/operation/events.ts";
import { renderBrief } from "../render.ts";
import { noteFailure } from "./capture.ts";
import { chosenForFailure, errorLines, failureQuery } from "./failure-match.ts";
import { matchOf } from "./match-evidence.ts";
import { pushLimit, recallUnasked } from "./push.ts";
import { NO_AUTHORITY, notYetShown, shownAt } from "./shown.ts";

const CONTENT_ROOM = 1500;

/** The lesson that explains a failed command, whole, since the agent is about to act on the error. */
export async function recallOnFailure(event: EventOf<"shell-failed">, context: Context): Promise<Outcome | undefined> {
  if (event.error === undefined) return undefined;
  const lines = errorLines(event.error);
  // A failure that printed nothing is a test or a search saying no.
  if (lines.length === 0 || pushLimit(context) === 0) return void noteFailure(event.command, lines, false, context);
  const query = failureQuery(event.command, lines);
  const recollection = await recallUnasked(context, query);
  const { shelf } = recollection;
  const chosen = chosenForFailure(query, recollection).flatMap(({ memory }) => shelf.get(memory.id) ?? []);
  noteFailure(event.command, lines, chosen.length > 0, context);
  const fresh = notYetShown(context, chosen, "shown-whole");
  if (fresh.length === 0) return undefined;
  const drifts = new (await import("../anchors/drift.ts")).Drifts(shelf);
  const parts = fresh.map((memory) => ({
    id: memory.id,
    text: renderBrief(drifts.mark(memory), CONTENT_ROOM),
    cause: matchOf(recollection.found, memory.id),
  }));
  return shownAt(context, "failure", `Notes from earlier work that match this failure. ${NO_AUTHORITY}`, parts);
}
