// Whether a shell call plainly made a change. Only then may the change be undone.
import { readFileSync } from "node:fs";
import { sizeOf } from "../../core/base/stat.ts";
import { blobId } from "../../core/project/blob.ts";
import { git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { type Row, rowsSince } from "./history.ts";
import { isAfter, type Manifest, openSnapshots, reflogOf, type ShellChange } from "./snapshot.ts";

const BRIEF_MS = 5000;
/** A call that was never heard of again was refused, or its agent is gone. */
const OPEN_FOR_MS = { inBackground: 4 * 60 * 60 * 1000, inFront: 15 * 60 * 1000 };
/** From a call's end until its hook has started. */
const HOOK_DELAY_MS = 1500;

export const isNamed = ({ named }: Manifest, path: string): boolean => named.some((one) => isWithin(path, one));

/** What git logged of HEAD during the call, which also shows the git that a script ran. */
export function headMoves(project: Project, { reflogBytes }: Manifest): string[] {
  const size = project.gitDir ? sizeOf(reflogOf(project)) : 0;
  return size > reflogBytes
    ? (readFileSync(reflogOf(project))
        .subarray(reflogBytes)
        .toString()
        .match(/(?<=\t)\w+/g) ?? [])
    : [];
}

export interface Ending {
  at: number;
  durationMs: number | undefined;
  callId: string | undefined;
}

export class Attribution {
  private readonly others: { open: Manifest[]; rows: Row[] };

  constructor(
    private readonly project: Project,
    private readonly manifest: Manifest,
    private readonly ending: Ending,
    ownDir: string,
  ) {
    const { actor, root, since } = manifest;
    const open = openSnapshots(project).flatMap(({ dir, manifest: other }) => {
      const age = Date.now() - (other?.since ?? 0);
      const isLive = other?.inBackground
        ? age < OPEN_FOR_MS.inBackground
        : other?.actor !== actor && age < OPEN_FOR_MS.inFront;
      return other && dir !== ownDir && other.root === root && isLive ? [other] : [];
    });
    const isWriter = ({ ended, action }: Row): boolean => ended === true || action?.kind === "write";
    const rows = [...rowsSince(project, since - HOOK_DELAY_MS)].filter(
      (row) =>
        row.at >= since &&
        (row.actor !== actor || (row.id !== ending.callId && row.changes?.length)) &&
        row.root === root &&
        isWriter(row),
    );
    this.others = { open, rows };
  }

  /** Why the change must be left as it is, if it must. */
  doubtAbout(change: ShellChange): string | undefined {
    const { manifest, others, ending } = this;
    const { path, stats, existed, from } = change;
    const began = Math.max(manifest.since, ending.at - (ending.durationMs ?? Number.POSITIVE_INFINITY) - HOOK_DELAY_MS);
    if (stats && !stats.isFile()) return "it is not a regular file";
    if (existed && !statOf(change.original() ?? "")?.isFile()) return "no copy of it was kept, or it was a link";
    if (stats && !from && !isAfter(stats.ctimeMs, began)) return "it changed before this command began";
    if (stats && !existed && !from && !isAfter(stats.birthtimeMs || stats.mtimeMs, manifest.since))
      return "it was moved here from elsewhere";
    if (headMoves(this.project, manifest).includes("commit")) return "the command also made a commit";
    if (
      others.open.some((other) => isNamed(other, path)) ||
      others.rows.some(({ changes }) => changes?.some((one) => one.path === path))
    )
      return "another call was working on it too";
    if (isNamed(manifest, path) || (from && isNamed(manifest, from))) return undefined;
    if (others.open.length + others.rows.length > 0)
      return "another call ran at the same time, and may have written it";
    if (ending.at - manifest.since > BRIEF_MS) return "the call took long enough for someone else to have written it";
    return manifest.git || this.isKnownToGit(change) ? "git may have placed it" : undefined;
  }

  /** A script may have brought it out of a stash or another branch, which rewrites the index. */
  private isKnownToGit({ path, stats, from }: ShellChange): boolean {
    const { root, gitDir, commonDir } = this.project;
    const { since } = this.manifest;
    if (!stats?.size || from || statOf(`${gitDir}/index`)?.ctimeMs === this.manifest.indexChangedAt) return false;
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
