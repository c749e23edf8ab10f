// Which pins and decisions a session opens with. Lists ask too, so that they promise no more than a session shows.

import { once } from "../../core/base/once.ts";
import { frame, inert } from "../../core/operation/frame.ts";
import type { Drifts } from "./anchors/drift.ts";
import { NO_AUTHORITY } from "./moments/shown.ts";
import { readPersonal } from "./personal.ts";
import { writePolicy } from "./policy.ts";
import type { Marked, Memory, Summary } from "./record.ts";
import { renderLine } from "./render.ts";
import type { MemoryView } from "./view.ts";

/** In characters, for pins and decisions together. */
const BUDGET = 2400;
/** Of the 10,000 that a harness takes, what other components leave. */
const ROOM = 8400;
const FRAME_AND_CLOSING = 120;

export const PREAMBLE = `This project's pinned notes and decisions. ${NO_AUTHORITY}`;

interface Openers {
  fitting: { memory: Marked<Memory>; text: string }[];
  rest: Memory[];
  roomLeft: number;
}

const rankOf = ({ pinned, shared }: Memory): number => (pinned ? 0 : shared ? 2 : 1);

/** As many gists as fit after `taken` characters of other text, pins first and then the newest. */
export function fitOpeners(view: MemoryView, drifts: Drifts, taken: number): Openers {
  const personal = readPersonal(view.context.project, (own) => own.openers()) ?? [];
  const all = [...view.openers(), ...personal].sort(
    (a, b) => rankOf(a) - rankOf(b) || b.updated_at.localeCompare(a.updated_at),
  );
  let roomLeft = Math.min(BUDGET, ROOM - taken) - PREAMBLE.length - FRAME_AND_CLOSING;
  const fitting: Openers["fitting"] = [];
  for (const memory of all.values().map((one) => drifts.mark(one))) {
    const text = inert(renderLine(memory));
    if (text.length + 1 > roomLeft) break;
    roomLeft -= text.length + 1;
    fitting.push({ memory, text });
  }
  return { fitting, rest: all.slice(fitting.length), roomLeft };
}

export function pinsLeftOut(view: MemoryView, drifts: Drifts): string[] {
  const { rest } = fitOpeners(view, drifts, frame("policy", writePolicy(view.context.project).text).length);
  return rest.flatMap(({ id, pinned }) => (pinned ? id : []));
}

/** Gives a memory its stale marks, and says of a pin whether it is left out. */
export function listMarker(view: MemoryView, drifts: Drifts): <T extends Summary>(memory: T) => Marked<T> {
  const leftOut = once(() => new Set(pinsLeftOut(view, drifts)));
  return (memory) => ({ ...drifts.mark(memory), ...(memory.pinned && { left_out: leftOut().has(memory.id) }) });
}
