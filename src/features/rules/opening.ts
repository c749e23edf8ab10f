import type { EventOf } from "../../core/call/event.ts";
import type { Decisions } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { forgetShown, showBreadcrumbs, wasShown } from "./breadcrumbs.ts";
import { isFor } from "./matching.ts";
import { hasRules, rulebookOf } from "./rulebook.ts";
import { tally } from "./tally.ts";

export function sessionNotes(event: EventOf<"session-start" | "subagent-start">, context: Context): Decisions {
  const book = rulebookOf(context.project);
  if (!hasRules(book)) return undefined;
  const cause = event.kind === "session-start" ? event.cause : undefined;
  const hasForgotten = cause === "compacted" || cause === "cleared";
  const due = book.breadcrumbs.filter(
    (crumb) =>
      crumb.at.includes("session") &&
      isFor(crumb.for, context.agent ?? "main") &&
      (hasForgotten || !wasShown(context, crumb.id)),
  );
  function record(): void {
    const names = [...book.guardrails, ...book.breadcrumbs].map(({ name }) => name);
    if (hasForgotten) forgetShown(context);
    if (cause === "new") tally(context, names, { sessions: 1 });
  }
  return [{ record }, showBreadcrumbs(due, context)];
}
