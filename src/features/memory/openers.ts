// Which pins and decisions a session opens with. Lists ask too, so that they promise no more than a session shows.

import { once } from "../../core/base/once.ts";
import { frame, inert } from "../../core/operation/frame.ts";
import type { Drifts } from "./anchors/drift.ts";
import { isFromNote } from "./importing/notes/keys.ts";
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
/** A project may have dozens. The others come when a prompt bears on them. */
const RECORDS_AT_MOST = 3;

export const PREAMBLE = `This project's pinned notes and decisions. ${NO_AUTHORITY}`;

interface Openers {
  fitting: { memory: Marked<Memory>; text: string }[];
  rest: Memory[];
  roomLeft: number;
}

/** An imported decision record, whose content is a whole document. */
export const isMereRecord = (memory: Memory): boolean => !memory.pinned && isFromNote(memory);

const rankOf = (memory: Memory): number => (memory.pinned ? 0 : isMereRecord(memory) ? 3 : memory.shared ? 2 : 1);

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
    if (text.length + 1 > roomLeft || fitting.filter((one) => isMereRecord(one.memory)).length === RECORDS_AT_MOST)
      break;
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
