import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { hasState } from "../../../core/project/state.ts";
import { openMarks } from "../../../core/store/marks.ts";
import type { Failed } from "./failed.ts";
import type { Since } from "./remedies.ts";

const TRAIL = "trail";

/** A command that has failed, and not passed since. */
export interface Failing extends Failed, Since {
  call: string;
  actor: string;
  typed: string;
  /** In a row, with this error. */
  times: number;
  firstAt: number;
  /** A lesson matched it, so there is nothing new to learn. */
  isKnown: boolean;
  /** It has run again with no error in view, and no proof that it passed. */
  isInDoubt: boolean;
}

/** Where a session stands. Its subagents share it, since they share its files. */
export interface Trail {
  failing: Failing[];
  /** The keys of the latest commands that did some work. */
  done: string[];
  /** The traps that it has met. */
  met: string[];
}

export const trailFrom = (json?: string): Trail => (json ? JSON.parse(json) : { failing: [], done: [], met: [] });

export const liveTrail = ({ resources, actor }: Context): Trail =>
  trailFrom(resources.use(openMarks).get(sessionOf(actor), TRAIL, ""));

/** Under the store's lock, since a session's calls may end together. */
export function changeTrail({ project, resources, actor }: Context, change: (trail: Trail) => void): void {
  if (!hasState(project)) return;
  const marks = resources.use(openMarks);
  marks.write(() => {
    const stored = marks.get(sessionOf(actor), TRAIL, "");
    const trail = trailFrom(stored);
    change(trail);
    if (JSON.stringify(trail) !== (stored ?? JSON.stringify(trailFrom())))
      marks.set(sessionOf(actor), TRAIL, "", trail);
  });
}

export function noteEdit({ failing }: Trail): void {
  for (const one of failing) one.isEdited = true;
}
