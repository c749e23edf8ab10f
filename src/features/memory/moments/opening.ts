import { counted } from "../../../core/base/words.ts";
import type { EventOf } from "../../../core/call/event.ts";
import type { Decision, Decisions } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame, inert } from "../../../core/operation/frame.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { Drifts } from "../anchors/drift.ts";
import { dueNotice } from "../consolidation/due.ts";
import { writePolicy } from "../policy.ts";
import type { ShownPart } from "../push-log.ts";
import type { Marked, Memory } from "../record.ts";
import { renderBrief, renderLine } from "../render.ts";
import { MemoryView } from "../view.ts";
import { hasMemories } from "./ask.ts";
import { handoffFor } from "./handoff.ts";
import { pushToSubagent } from "./push.ts";
import { forgetShown, NO_AUTHORITY, noteAt, shownAt } from "./shown.ts";

/** In characters, for pins and decisions together. */
const BUDGET = 2400;
/** Of the 10,000 that a harness takes, what other components leave. */
const ROOM = 8400;
const CONTENT_ROOM = 240;
const RENAME_BUDGET_MS = 100;

const rankOf = ({ pinned, shared }: Memory): number => (pinned ? 0 : shared ? 2 : 1);

/** As many gists as fit, pins first and then the newest. What room is left goes to their content. */
function openers(
  context: Context,
  view: MemoryView,
  drifts: Drifts,
  room: number,
): [Decision | undefined, shown: string[]] {
  const all = view.openers().sort((a, b) => rankOf(a) - rankOf(b) || b.updated_at.localeCompare(a.updated_at));
  const preamble = `This project's pinned notes and decisions. ${NO_AUTHORITY}`;
  let left = Math.min(BUDGET, room) - preamble.length - 120;
  const fitting: (ShownPart & { memory: Marked<Memory> })[] = [];
  for (const memory of all.values().map((one) => drifts.mark(one))) {
    const text = inert(renderLine(memory));
    if (text.length + 1 > left) break;
    left -= text.length + 1;
    fitting.push({ memory, text, cause: { pinned: memory.pinned } });
  }
  for (const part of fitting) {
    const text = inert(renderBrief(part.memory, CONTENT_ROOM));
    if (text.length - part.text.length > left) break;
    left -= text.length - part.text.length;
    part.text = text;
  }
  const rest = all.length - fitting.length;
  const closing = rest > 0 ? `${counted(rest, "more", "more")}: see memory_list, with kind=decision.` : "";
  return [shownAt(context, "opening", preamble, fitting, closing), fitting.map(({ memory }) => memory.id)];
}

/** What a session or a subagent starts with. */
export async function opening(
  event: EventOf<"session-start" | "subagent-start">,
  context: Context,
): Promise<Decisions> {
  const { project } = context;
  const cause = event.kind === "session-start" ? event.cause : undefined;
  const parts = [
    { record: () => (cause === "compacted" || cause === "cleared") && forgetShown(context) },
    noteAt(context, "policy", frame("policy", writePolicy(project).text)),
    cause && bestEffort(project, "handoff", () => handoffFor(cause, context)),
  ] as (Decision | undefined)[];
  // The policy goes out even when the store cannot be opened, which the person is told of separately.
  const view = bestEffort(project, "opening", () => new MemoryView(context));
  if (!view) return parts;
  const drifts = new Drifts(view);
  const [pinned, shown] = openers(
    context,
    view,
    drifts,
    ROOM - parts.map((part) => part?.context ?? "").join("\n").length,
  );
  if (!cause) return [parts, pinned, await pushToSubagent(event, shown, context)];
  async function record(): Promise<void> {
    drifts.followRenames(RENAME_BUDGET_MS);
    // So that the first prompt finds the model loaded.
    if (hasMemories(context)) await context.service?.("memory_choose", { text: "", isFailure: false }, context.actor);
  }
  return [parts, pinned, { notice: cause === "new" ? dueNotice(view, context) : undefined, record }];
}
