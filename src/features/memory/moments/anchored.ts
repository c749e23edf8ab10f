import type { Decision } from "../../../core/decision/decision.ts";
import type { Context } from "../../../core/operation/context.ts";
import { Drifts } from "../anchors/drift.ts";
import type { AnchorPlace } from "../anchors/lookup.ts";
import { anchorKey } from "../push-log.ts";
import { renderBrief } from "../render.ts";
import { MemoryView } from "../view.ts";
import { NO_AUTHORITY, pushLimit, shownAt, wasShown } from "./shown.ts";

/** Any more come with the next touch. */
const SHOWN_AT_ONCE = 3;
const CONTENT_ROOM = 700;

export function showAnchored(met: AnchorPlace[], context: Context): Decision | undefined {
  if (pushLimit(context) === 0) return undefined;
  const view = new MemoryView(context);
  const anchors = met.filter(({ holder, id }) => holder === view.holderOf(id));
  const unseen = new Set(anchors.map(({ id }) => id))
    .values()
    .flatMap((id) => [view.get(id) ?? []].flat())
    .filter((memory) => memory.state === "live" && !wasShown(context, memory, "shown-whole"));
  const drifts = new Drifts(view);
  const parts = [...unseen.take(SHOWN_AT_ONCE)].map((memory) => ({
    memory,
    text: renderBrief(drifts.mark(memory), CONTENT_ROOM),
    cause: { anchor: anchorKey(anchors.find(({ id }) => id === memory.id)?.paths ?? []) },
  }));
  return shownAt(context, "anchor", `Notes from earlier work on what this call touches. ${NO_AUTHORITY}`, parts);
}
