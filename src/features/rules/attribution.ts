// Whether a shell call plainly made a change. Only then may the change be undone.

import { readFileSync } from "node:fs";
import type { EndedCall } from "../../core/call/ended-call.ts";
import { isAfter, isNamed } from "../../core/call/ended-call.ts";
import type { StoredCall } from "../../core/call/open-calls.ts";
import { callIdIn, openCalls } from "../../core/call/open-calls.ts";
import type { Line } from "../../core/journal/journal.ts";
import { IS_AFTER_A_CALL, journalOf } from "../../core/journal/journal.ts";
import { blobId } from "../../core/project/blob.ts";
import { git } from "../../core/project/git.ts";
import { statOf } from "../../core/shell/disk.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";

const BRIEF_MS = 5000;
/** A call that was never heard of again was refused, or its agent is gone. */
const OPEN_FOR_MS = { inBackground: 4 * 60 * 60 * 1000, inFront: 15 * 60 * 1000 };

export class Attribution {
  private readonly others: { open: StoredCall[]; lines: Line[] };

  constructor(
    private readonly call: EndedCall,
    private readonly endedAt: number,
  ) {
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
      .filter((line) => line.actor !== actor || (!isThis(actor, line.call) && line.edits.length > 0));
    this.others = { open, lines };
  }

  /** Why the change must be left as it is, if it must. */
  doubtAbout(change: ObservedChange): string | undefined {
    const { call, others, endedAt } = this;
    const { path, stats, existed, from } = change;

    if (stats && !stats.isFile()) return "it is not a regular file";
    if (existed && !statOf(change.original() ?? "")?.isFile()) return "no copy of it was kept, or it was a link";
    if (call.isEarlier(change)) return "it changed before this command began";
    if (stats && !existed && !from && !isAfter(stats.birthtimeMs || stats.mtimeMs, call.since))
      return "it was moved here from elsewhere";
    if (call.headMoves().includes("commit")) return "the command also made a commit";
    if (
      others.open.some((other) => isNamed(other, path)) ||
      others.lines.some(({ edits }) => edits.some((one) => one.path === path))
    )
      return "another call was working on it too";
    if (isNamed(call, path) || (from && isNamed(call, from))) return undefined;
    if (others.open.length + others.lines.length > 0)
      return "another call ran at the same time, and may have written it";
    if (endedAt - call.since > BRIEF_MS) return "the call took long enough for someone else to have written it";
    return call.git || this.isKnownToGit(change) ? "git may have placed it" : undefined;
  }

  /** A script may have brought it out of a stash or another branch, which rewrites the index. */
  private isKnownToGit({ path, stats, from }: ObservedChange): boolean {
    const { root, gitDir, commonDir } = this.call.context.project;
    const { since } = this.call;
    if (!stats?.size || from || statOf(`${gitDir}/index`)?.ctimeMs === this.call.indexChangedAt) return false;
    const bytes = readFileSync(`${root}/${path}`);
    const input = `${blobId(bytes)}\n${blobId(bytes, "sha256")}\n`;
    const [id] = /^\w+(?= blob )/m.exec(git(root, ["cat-file", "--batch-check"], { input }).stdout) ?? [];
    // An object that the call itself staged shows nothing.
    return (
      id !== undefined &&
      !isAfter(statOf(`${commonDir}/objects/${id.slice(0, 2)}/${id.slice(2)}`)?.birthtimeMs ?? 0, since)
    );
  }
}
