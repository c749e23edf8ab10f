import { sizeOf } from "../../../core/base/stat.ts";
import { counted } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../../core/operation/events.ts";
import { frame, inert } from "../../../core/operation/frame.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { Drifts } from "../anchors/drift.ts";
import { publishAnchors } from "../anchors/table.ts";
import { dueNotice } from "../consolidation/due.ts";
import { writePolicy } from "../policy.ts";
import type { ShownPart } from "../push-log.ts";
import type { Marked, Memory } from "../record.ts";
import { renderBrief, renderLine } from "../render.ts";
import { Shelf } from "../shelf.ts";
import { triggerPath } from "../triggers.ts";
import { noteShown } from "../usage.ts";
import { handoffFor } from "./handoff.ts";
import { pushToSubagent } from "./push.ts";
import { forgetShown, NO_AUTHORITY, notYetShown, shownAt } from "./shown.ts";

/** In characters, for pins and decisions together. */
const BUDGET = 2400;
/** Of the 10,000 that a harness takes, what other components leave. */
const ROOM = 8400;
const CONTENT_ROOM = 240;
const RENAME_BUDGET_MS = 100;

const rankOf = ({ pinned, shared }: Memory): number => (pinned ? 0 : shared ? 2 : 1);

/** As many gists as fit, pins first and then the newest. What room is left goes to their content. */
function openers(context: Context, shelf: Shelf, drifts: Drifts, room: number): Outcome {
  const all = shelf.openers().sort((a, b) => rankOf(a) - rankOf(b) || b.updated_at.localeCompare(a.updated_at));
  const preamble = `This project's pinned notes and decisions. ${NO_AUTHORITY}`;
  let left = Math.min(BUDGET, room) - preamble.length - 120;
  const fitting: (ShownPart & { memory: Marked<Memory> })[] = [];
  for (const memory of all.values().map((one) => drifts.mark(one))) {
    const text = inert(renderLine(memory));
    if (text.length + 1 > left) break;
    left -= text.length + 1;
    fitting.push({ memory, id: memory.id, text, cause: { pinned: memory.pinned } });
  }
  for (const part of fitting) {
    const text = inert(renderBrief(part.memory, CONTENT_ROOM));
    if (text.length - part.text.length > left) break;
    left -= text.length - part.text.length;
    part.text = text;
  }
  notYetShown(context, all.slice(0, fitting.length), "shown");
  const rest = all.length - fitting.length;
  return shownAt(
    context,
    "opening",
    preamble,
    fitting,
    rest > 0 ? `${counted(rest, "more", "more")}: see memory_list, with kind=decision.` : "",
  );
}

/** What a session or a subagent starts with. */
export async function opening(event: EventOf<"session-start" | "subagent-start">, context: Context): Promise<Outcome> {
  const { project } = context;
  const policy = frame("policy", writePolicy(project).text);
  if (event.kind === "session-start" && (event.cause === "compacted" || event.cause === "cleared"))
    forgetShown(context);
  const handoff =
    event.kind === "session-start" ? bestEffort(project, "handoff", () => handoffFor(event.cause, context)) : undefined;
  const parts = [policy, handoff].filter((part) => part !== undefined);
  noteShown(context, "policy", policy);

  // The policy goes out even when the store cannot be opened, which the person is told of separately.
  const shelf = bestEffort(project, "opening", () => new Shelf(context));
  if (!shelf) return { context: parts.join("\n") };
  const drifts = new Drifts(shelf);
  parts.push(openers(context, shelf, drifts, ROOM - parts.join("\n").length).context ?? "");
  if (event.kind === "subagent-start") parts.push((await pushToSubagent(event, shelf, context)).context ?? "");
  else {
    drifts.followRenames(RENAME_BUDGET_MS);
    if (!sizeOf(triggerPath(project, "anchors"))) bestEffort(project, "anchors", () => publishAnchors(shelf));
  }
  const isNew = event.kind === "session-start" && event.cause === "new";
  return { context: parts.filter(Boolean).join("\n"), notice: isNew ? dueNotice(shelf, context) : undefined };
}
