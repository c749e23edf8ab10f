// When an observed lesson is shown: before its command, or else beside its failure.

import type { Facts } from "../../../core/call/facts.ts";
import type { Decision } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { meetingOf, type SeenCall } from "../observed/learner.ts";
import { lessonFor, trapOf } from "../observed/lessons.ts";
import { partsOf } from "../observed/parts.ts";
import { hasObservations, type OpenTrap, openObservations } from "../observed/store.ts";
import { liveTrail } from "../observed/trail.ts";
import { isTriggered, trapFrom } from "../observed/traps.ts";
import type { ShownPart } from "../push-log.ts";
import { type Memory, OBSERVER } from "../record.ts";
import { renderBrief } from "../render.ts";
import { NO_AUTHORITY, pushLimit, shownAt, wasShown } from "./shown.ts";

const CONTENT_ROOM = 900;

function unseen(memory: Memory | undefined, context: Context): ShownPart[] {
  if (!memory || pushLimit(context) === 0 || wasShown(context, memory, "shown-whole")) return [];
  return [{ memory, text: renderBrief(memory, CONTENT_ROOM), cause: {} }];
}

export function warning(traps: OpenTrap[], command: string, facts: Facts): Decision | undefined {
  const { context } = facts;
  const parts = partsOf(facts.effects(), command, facts.here().project.root).map(({ part }) => part);
  const done = [...liveTrail(context).done, ...parts.map(({ key }) => key)];
  const notes = traps
    .filter(
      ({ trigger }) =>
        parts.some((part) => isTriggered(trigger, part)) && !trigger.steps.some((key) => done.includes(key)),
    )
    .flatMap(({ id }) => {
      const trap = trapOf(id, context);
      const memory = trap && lessonFor(trap, context);
      // One that is a person's comes by its anchors, which they may have changed.
      return memory?.author === OBSERVER && !memory.shared ? unseen(memory, context) : [];
    });
  return shownAt(
    context,
    "warning",
    `Notes on earlier runs of this command, which failed. ${NO_AUTHORITY}`,
    notes.slice(0, 1),
  );
}

/** A session has no need of what only it has met. */
export function besideFailure(seen: SeenCall, context: Context): { isKnown: boolean; parts: ShownPart[] } {
  const { failed } = seen;
  if (!failed || !hasObservations(context.project)) return { isKnown: false, parts: [] };
  const store = context.resources.use(openObservations);
  const earlier = store.meetings(failed.id);
  if (earlier.every(({ session }) => session === seen.session)) return { isKnown: false, parts: [] };
  const memory = lessonFor(trapFrom([...earlier, meetingOf(failed, seen)], store.passes(failed.id)), context);
  return { isKnown: memory !== undefined, parts: unseen(memory, context) };
}
