import { readdirSync, rmSync } from "node:fs";
import { statIfThere } from "../../base/files.ts";
import type { Context } from "../../operation/context.ts";
import type { EventOf, Outcome } from "../../operation/events.ts";
import { showBreadcrumbs } from "./breadcrumbs.ts";
import { isFor } from "./matching.ts";
import type { Rulebook } from "./model.ts";
import { trailsDir } from "./places.ts";
import { tally } from "./tally.ts";
import { Notes } from "./trail.ts";

const TRAIL_KEPT_MS = 30 * 24 * 60 * 60 * 1000;

function sweepTrails({ project }: Context): void {
  for (const name of statIfThere(trailsDir(project)) ? readdirSync(trailsDir(project)) : []) {
    const path = `${trailsDir(project)}/${name}`;
    if (Date.now() - Bun.file(path).lastModified > TRAIL_KEPT_MS) rmSync(path, { force: true });
  }
}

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
    sweepTrails(context);
  }
  const due = book.breadcrumbs.filter(
    (crumb) => crumb.at.includes("session") && isFor(crumb.for, agent) && (hasForgotten || !notes.wasShown(crumb.id)),
  );
  return { context: showBreadcrumbs(due, context, notes) };
}
