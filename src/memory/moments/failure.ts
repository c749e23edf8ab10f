import type { Context } from "../../operation/context.ts";
import type { EventOf, Outcome } from "../../operation/events.ts";
import { renderBrief } from "../render.ts";
import { noteFailure } from "./capture.ts";
import { chosenForFailure, errorLines, failureQuery } from "./failure-match.ts";
import { pushLimit, recallUnasked } from "./push.ts";
import { NO_AUTHORITY, notYetShown, shownAt } from "./shown.ts";

const CONTENT_ROOM = 1500;

/** The lesson that explains a failed command, whole, since the agent is about to act on the error. */
export async function recallOnFailure(event: EventOf<"shell-failed">, context: Context): Promise<Outcome> {
  const query = failureQuery(event.command, event.error);
  const recollection = query && pushLimit(context) > 0 ? await recallUnasked(context, query) : undefined;
  const chosen = recollection && query ? chosenForFailure(query, recollection) : [];
  noteFailure(event.command, errorLines(event.error), chosen.length > 0, context);
  const fresh = notYetShown(
    context,
    chosen.flatMap(({ memory }) => recollection?.shelf.get(memory.id) ?? []),
    "shown-whole",
  );
  if (!recollection || fresh.length === 0) return {};
  const drifts = new (await import("../anchors/drift.ts")).Drifts(recollection.shelf);
  const parts = fresh.map((memory) => ({ id: memory.id, text: renderBrief(drifts.mark(memory), CONTENT_ROOM) }));
  return shownAt(context, "failure", `Notes from earlier work that match this failure. ${NO_AUTHORITY}`, parts);
}
