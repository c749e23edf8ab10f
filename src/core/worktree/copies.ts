// Copies of files that git could not bring back. One serves every call for as long as its file stays as it is.

import type { Stats } from "node:fs";
import { constants, copyFileSync, mkdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { signatureOf } from "../base/files.ts";
import type { Scope } from "../base/globs.ts";
import { covers } from "../base/globs.ts";
import { pauseAt } from "../base/pause.ts";
import { shortHash } from "../base/short-hash.ts";
import type { Project } from "../project/project.ts";
import { statOf } from "../shell/disk.ts";
import type { DiskState, Files, Listing } from "./listing.ts";
import { worktreeDir } from "./places.ts";
import { TEXT_LIMIT } from "./texts.ts";

const LIMITS = { files: 5000, bytes: 256 * 1024 * 1024 };
/** Copies are dropped by age, so those in use are touched this often. */
const TOUCH_MS = 60 * 60_000;

export const copiesDir = (project: Project): string => `${worktreeDir(project)}/copies`;

export const copyPath = (project: Project, path: string, signature: string): string =>
  `${copiesDir(project)}/${shortHash(project.root, path, signature)}`;

/** Whether a file still has a signature that was taken of it, however new it was then. */
export const hasSignature = (stats: Stats | undefined, signature: string): boolean =>
  (stats ? signatureOf(stats) : "") === signature.split("~")[0];

const keptAt = new WeakMap<DiskState, number>();

function keepCopy(project: Project, path: string, state: DiskState): void {
  if (Date.now() - (keptAt.get(state) ?? 0) < TOUCH_MS) return;
  const [file, copy] = [`${project.root}/${path}`, copyPath(project, path, state.signature)];
  try {
    const kept = statOf(copy);
    if (kept?.size !== state.size) {
      mkdirSync(copiesDir(project), { recursive: true, mode: 0o700 });
      copyFileSync(file, copy, constants.COPYFILE_FICLONE);
      if (!hasSignature(statOf(file), state.signature)) {
        rmSync(copy);
        return;
      }
    }
    if (!kept || Date.now() - kept.mtimeMs > TOUCH_MS) utimesSync(copy, new Date(), new Date());
    keptAt.set(state, Date.now());
  } catch {
    // Gone or unreadable, so it can be judged by its path alone.
  }
}

/** The first come first, up to the limits. */
export async function keepCopies(project: Project, files: Iterable<[string, DiskState | undefined]>): Promise<void> {
  const room = { ...LIMITS };
  for (const [path, state] of files) {
    if (!state?.mode.startsWith("100") || state.size > Math.min(TEXT_LIMIT, room.bytes)) continue;
    if (room.files-- <= 0) return;
    room.bytes -= state.size;
    keepCopy(project, path, state);
    await pauseAt(10 * room.files + 9);
  }
}

const keptOfListing = new WeakMap<Listing, { scopes: string; at: number }>();

/** Of the files in these scopes that differ from the index. A listing is gone through once. */
export async function keepDiffering(project: Project, files: Files, scopes: Scope[]): Promise<void> {
  const { listing, recent } = files;
  const isWanted = ([path]: [string, unknown]): boolean => scopes.some((scope) => covers(scope, path));
  await keepCopies(project, recent.entries().filter(isWanted));
  const [kept, key] = [keptOfListing.get(listing), JSON.stringify(scopes)];
  if (kept?.scopes === key && Date.now() - kept.at < TOUCH_MS) return;
  await keepCopies(
    project,
    listing.differing.entries().filter((entry) => !recent.has(entry[0]) && isWanted(entry)),
  );
  keptOfListing.set(listing, { scopes: key, at: Date.now() });
}

export function haveSameBytes(first: string, second: string): boolean {
  const [a, b] = [statOf(first), statOf(second)];
  return Boolean(
    a?.isFile() &&
      b?.isFile() &&
      a.size === b.size &&
      a.size <= TEXT_LIMIT &&
      readFileSync(first).equals(readFileSync(second)),
  );
}
