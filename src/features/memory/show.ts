import * as v from "valibot";
import { counted } from "../../core/base/words.ts";
import { bestEffort } from "../../core/project/log.ts";
import { openTallies } from "../../core/store/tallies.ts";
import { Drifts } from "./anchors/drift.ts";
import { mustFind } from "./lookup.ts";
import { listMarker } from "./openers.ts";
import { defineById } from "./personal.ts";
import { ID_HELP, IdSchema, OBSERVER } from "./record.ts";
import { renderRecord } from "./render.ts";
import { BY_MEMORY } from "./usage.ts";
import { MemoryView } from "./view.ts";

export const show = defineById({
  name: "memory_show",
  summary: "Show a memory with its anchors and its use. Unlike a fetch, it is not counted and permits no change.",
  tier: "shell",
  input: v.strictObject({ id: IdSchema }),
  cli: { positionals: ["id"], help: { id: ID_HELP } },
  run({ id }, context) {
    const view = new MemoryView(context);
    const drifts = new Drifts(view);
    const memory = listMarker(view, drifts)(mustFind(view, id));
    const anchors = drifts
      .anchors(memory.id)
      .map((anchor) => ({ kind: anchor.kind, at: drifts.whereIs(anchor) ?? anchor.pattern }));
    const counts = bestEffort(context.project, "memory counts", () =>
      context.resources.use(openTallies).bySubject(BY_MEMORY).get(memory.id),
    );
    const { pushed = 0, fetched = 0, tokens = 0 } = counts ?? {};
    const observed = memory.author === OBSERVER && !memory.shared;
    return { ...memory, observed, anchors, usage: { pushed, fetched, tokens } };
  },
  render({ anchors, usage: { pushed, fetched, tokens }, ...memory }) {
    const anchored = anchors.length > 0 ? `Anchored to ${anchors.map(({ at }) => at).join(", ")}.\n` : "";
    return `${renderRecord(memory)}\n\n${anchored}Pushed ${counted(pushed, "time")} for about ${counted(tokens, "token")}, and fetched ${counted(fetched, "time")}.`;
  },
});
