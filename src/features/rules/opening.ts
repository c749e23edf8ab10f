import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { showBreadcrumbs } from "./breadcrumbs.ts";
import { isFor } from "./matching.ts";
import type { Rulebook } from "./model.ts";
import { tally } from "./tally.ts";
import { Notes } from "./trail.ts";

export async function sessionNotes(
  event: EventOf<"session-start" | "subagent-start">,
  book: Rulebook,
  context: Context,
): Promise<Outcome> {
  const { project, actor, agent = "main" } = context;
  const cause = event.kind === "session-start" ? event.cause : undefined;
  const notes = await Notes.of(project, actor);
  const hasForgotten = cause === "compacted" || cause === "cleared";
  if (hasForgotten) notes.noteForgetting();
  if (cause === "new") {
    tally(
      context,
      [...book.guardrails, ...book.breadcrumbs].map(({ name }) => name),
      { sessions: 1 },
    );
  }
  const due = book.breadcrumbs.filter(
    (crumb) => crumb.at.includes("session") && isFor(crumb.for, agent) && (hasForgotten || !notes.wasShown(crumb.id)),
  );
  return { context: showBreadcrumbs(due, context, notes) };
}
