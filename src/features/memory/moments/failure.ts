import type { EventOf } from "../../../core/call/event.ts";
import { commandOf } from "../../../core/call/event.ts";
import type { Decisions } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { getAnywhere } from "../personal.ts";
import { renderBrief } from "../render.ts";
import { MemoryView } from "../view.ts";
import { choose } from "./ask.ts";
import { noteFailure } from "./capture.ts";
import { errorLines, failureQuery } from "./failure-match.ts";
import { NO_AUTHORITY, shownAt, wasShown } from "./shown.ts";

const CONTENT_ROOM = 1500;

/** The lesson that explains a failed command, whole, since the agent is about to act on the error. */
export async function recallOnFailure(
  event: EventOf<"after-shell" | "shell-failed">,
  context: Context,
): Promise<Decisions> {
  // A person cut it short.
  if (event.exitCode === undefined && !event.output) return undefined;
  const [command, lines] = [commandOf(event.call), errorLines(event.output)];
  // A failure that printed nothing is a test or a search saying no.
  const chosen = lines.length > 0 ? await choose(failureQuery(command, lines), true, context) : [];
  const noted = { record: () => noteFailure(command, lines, chosen.length > 0, context) };
  if (chosen.length === 0) return noted;
  const view = new MemoryView(context);
  const drifts = new (await import("../anchors/drift.ts")).Drifts(view);
  const parts = chosen.flatMap(({ id, cause }) => {
    const memory = getAnywhere(view, id);
    return memory && !wasShown(context, memory, "shown-whole")
      ? { memory, cause, text: renderBrief(drifts.mark(memory), CONTENT_ROOM) }
      : [];
  });
  return [
    noted,
    shownAt(context, "failure", `Notes from earlier work that match this failure. ${NO_AUTHORITY}`, parts),
  ];
}
