// Text for the model at an event that takes none, or too little, waits for the next event that does.
import { startOf } from "../base/words.ts";
import type { Facts } from "../call/facts.ts";
import { bestEffort } from "../project/log.ts";
import { hasState } from "../project/state.ts";
import { openMarks } from "../store/marks.ts";

const HELD_BACK = "held-back";
const PIECES_KEPT = 40;

/** Whole frames where it can, and what is left over. */
function fitted(text: string, room: number): [shown: string, rest: string] {
  if (text.length <= room) return [text, ""];
  const cut = text.lastIndexOf("\n<rutter-", room);
  if (cut > 0 || room === 0) return [text.slice(0, Math.max(cut, 0)), text.slice(cut + 1)];
  const [, tag] = /^<(rutter-[\w-]+)>/.exec(text) ?? [];
  const [close, open] = tag ? [`\n</${tag}>`, `<${tag}>\n`] : ["", ""];
  const most = startOf(text, room - close.length);
  const shown = most.lastIndexOf("\n") > room / 2 ? most.slice(0, most.lastIndexOf("\n")) : most;
  return [shown + close, open + text.slice(shown.length).trimStart()];
}

/** What fits of this text and of what waited, and the step that keeps the rest once that has been printed. */
export function fitToRoom(text: string, room: number, { context, key }: Facts): { shown?: string; keepRest(): void } {
  const { project, resources, actor } = context;
  const marks = resources.use(openMarks);
  const own = (hasState(project) && bestEffort(project, HELD_BACK, () => marks.own(actor, HELD_BACK))) || [];
  const taken = room > 0 ? own : [];
  const [shown, rest] = fitted([text, ...taken.map(({ value }) => value)].filter(Boolean).join("\n"), room);
  return {
    shown: shown || undefined,
    keepRest() {
      if (rest && own.length - taken.length < PIECES_KEPT) marks.set(actor, HELD_BACK, key, rest);
      for (const mark of taken) if (mark.key !== key || !rest) marks.remove(actor, HELD_BACK, mark.key);
    },
  };
}
