import { counted } from "../../../core/base/words.ts";
import type { EventOf } from "../../../core/call/event.ts";
import type { Decision, Decisions } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame, inert } from "../../../core/operation/frame.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { Drifts } from "../anchors/drift.ts";
import { dueNotice } from "../consolidation/due.ts";
import { fitOpeners, isMereRecord, PREAMBLE } from "../openers.ts";
import { writePolicy } from "../policy.ts";
import { renderBrief } from "../render.ts";
import { MemoryView } from "../view.ts";
import { hasMemories } from "./ask.ts";
import { handoffFor } from "./handoff.ts";
import { pushToSubagent } from "./push.ts";
import { forgetShown, noteAt, shownAt } from "./shown.ts";

const CONTENT_ROOM = 240;
const RENAME_BUDGET_MS = 100;

/** What room is left by the gists goes to their content. */
function openers(
  context: Context,
  view: MemoryView,
  drifts: Drifts,
  taken: number,
): [Decision | undefined, shown: string[]] {
  const { fitting: gists, rest, roomLeft } = fitOpeners(view, drifts, taken);
  const fitting = gists.map((part) => ({ ...part, cause: { pinned: part.memory.pinned } }));
  let left = roomLeft;
  for (const part of fitting.filter(({ memory }) => !isMereRecord(memory))) {
    const text = inert(renderBrief(part.memory, CONTENT_ROOM));
    if (text.length - part.text.length > left) break;
    left -= text.length - part.text.length;
    part.text = text;
  }
  const filters = [...new Set(rest.map(({ pinned }) => (pinned ? "--pinned" : "--kind decision")))].join(" or ");
  const closing = filters && `${counted(rest.length, "more", "more")}: see \`rutter memory list\`, with ${filters}.`;
  return [shownAt(context, "opening", PREAMBLE, fitting, closing), fitting.map(({ memory }) => memory.id)];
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
  const [pinned, shown] = openers(context, view, drifts, parts.map((part) => part?.context ?? "").join("\n").length);
  if (!cause) return [parts, pinned, await pushToSubagent(event, shown, context)];
  async function record(): Promise<void> {
    drifts.followRenames(RENAME_BUDGET_MS);
    // So that the first prompt finds the model loaded.
    if (hasMemories(context)) await context.service?.("memory_choose", { text: "", isFailure: false }, context.actor);
  }
  return [parts, pinned, { notice: cause === "new" ? dueNotice(view, context) : undefined, record }];
}
