// Whether a shell call plainly made a change. Only then may the change be undone.

import type { EndedCall } from "../../core/call/ended-call.ts";
import { isAfter } from "../../core/call/ended-call.ts";
import type { StoredCall } from "../../core/call/open-calls.ts";
import { callIdIn, isNamed, openCalls } from "../../core/call/open-calls.ts";
import type { Line } from "../../core/journal/journal.ts";
import { IS_AFTER_A_CALL, journalOf } from "../../core/journal/journal.ts";
import { statOf } from "../../core/shell/disk.ts";
import type { Surroundings } from "../../core/shell/effects.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { Authorship } from "./authorship.ts";

export interface RanCall extends EndedCall {
  command: string;
  surroundings: Surroundings;
  endedAt: number;
}

/** Too short for someone to find a new file, edit it and save it. */
const BRIEF_MS = 5000;
/** A call that was never heard of again was refused, or its agent is gone. */
const OPEN_FOR_MS = { inBackground: 4 * 60 * 60 * 1000, inFront: 15 * 60 * 1000 };

export class Attribution {
  private readonly others: { open: StoredCall[]; lines: Line[] };
  private readonly authorship: Authorship;

  constructor(private readonly call: RanCall) {
    const { actor, root, since, key, context } = call;
    const isThis = (who: string, id: string): boolean => who === actor && id === callIdIn(key);
    const open = openCalls(context.project).filter((other) => {
      const age = Date.now() - other.since;
      const isLive = other.inBackground
        ? age < OPEN_FOR_MS.inBackground
        : age < OPEN_FOR_MS.inFront && (other.actor !== actor || (other.since >= since && !other.mark.listing));
      return !isThis(other.actor, callIdIn(other.key)) && other.root === root && isLive;
    });
    const lines = journalOf(context)
      .since(since, `root = ? AND ${IS_AFTER_A_CALL}`, [root])
      .filter((line) => !isThis(line.actor, line.call));
    this.others = { open, lines };
    this.authorship = new Authorship(call.command, call.surroundings, context.project);
  }

  /** Why the change must be left as it is, if it must. `source` is the file that it was moved from. */
  doubtAbout(change: ObservedChange, source: ObservedChange | undefined): string | undefined {
    const { call, others, authorship } = this;
    const { path, stats, existed, exists, from } = change;

    if (call.isEarlier(change)) return "it changed before this command began";
    if (!authorship.aimsAt(change)) return "nothing shows that the command changed it";
    if (stats && !stats.isFile()) return "it is not a regular file";
    if (existed && !statOf(change.original() ?? "")?.isFile()) return "no copy of it was kept, or it was a link";
    if (stats && !existed && !from && !isAfter(stats.birthtimeMs || stats.mtimeMs, call.since))
      return "it was moved here from elsewhere";
    if (call.headMoves().includes("commit")) return "the command also made a commit";
    if (call.git || call.headMoves().length > 0) return "git may have placed it";
    if (
      others.open.some((other) => isNamed(other, path)) ||
      others.lines.some(({ edits }) => edits.some((one) => one.path === path))
    )
      return "another call was working on it too";
    const isJustMade = !existed && !from && authorship.spellsOut(path) && call.endedAt - call.since <= BRIEF_MS;
    return !exists || isJustMade || authorship.accountsFor(change, source?.original())
      ? undefined
      : "the command does not account for all that changed in it";
  }
}
