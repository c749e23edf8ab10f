// Notices that something was learned the hard way, and asks for its cause, which no observation gives.

import type { Decision } from "../../../core/decision/decision.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame } from "../../../core/operation/frame.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { isMendedBy, type SeenCall } from "../observed/learner.ts";
import { isSameCommand, STEP_WITHIN } from "../observed/remedies.ts";
import type { Failing } from "../observed/trail.ts";
import { OBSERVER } from "../record.ts";
import { openMemory } from "../store.ts";
import { noteAt } from "./shown.ts";

const ASKED = "asked";
const REPEATED = 2;

/** Another session's write says nothing about this one's lesson. A tool's caller is not always known. */
function hasRecordedSince({ resources, actor }: Context, since: number): boolean {
  const [harness] = actor.split(":");
  const written = resources
    .use(openMemory)
    .where("updated_at >= ? AND author != ?", new Date(since).toISOString(), OBSERVER);
  return written.some(({ author }) => !author.startsWith(`${harness}:`) || sessionOf(author) === sessionOf(actor));
}

export function askForLesson(failing: Failing[], { ran, edits }: SeenCall, context: Context): Decision[] {
  const { resources, actor } = context;
  const marks = resources.use(openMarks);
  const learned = failing.find(
    (one) =>
      one.actor === actor &&
      one.times >= REPEATED &&
      one.part.works &&
      one.part.words.length > 1 &&
      one.calls < STEP_WITHIN &&
      !one.isKnown &&
      // A test or a compiler that an edit satisfied has taught nothing.
      !(one.kind === "code" && (one.isEdited || edits)) &&
      ran.some((now) => isMendedBy(one, now) && isSameCommand(one.part, now.part)) &&
      marks.get(sessionOf(actor), ASKED, one.part.key) === undefined &&
      !hasRecordedSince(context, one.firstAt),
  );
  if (!learned) return [];
  const { key } = learned.part;
  const text =
    `\`${key}\` failed ${learned.times} times and now passes. If the cause would trip up the next agent, record it ` +
    "with memory_remember: the error, the cause and the fix. If it was an ordinary slip in your own change, carry on.";
  return [
    { record: () => marks.add(sessionOf(actor), ASKED, [key]) },
    noteAt(context, "capture", frame("capture", text)),
  ];
}
