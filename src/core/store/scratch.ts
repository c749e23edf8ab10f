// Files and folders in the state that can be done without. Those that grow are bounded in age and in size.
import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../base/files.ts";
import type { Project } from "../project/project.ts";

export const DAY_MS = 24 * 60 * 60 * 1000;
/** What is younger may be in use by a call that still runs, whatever the folder's size. */
const IN_USE_MS = 15 * 60 * 1000;
const BLOCK_BYTES = 4096;

export interface Scratch {
  /** From the state folder. */
  folder: string;
  /** With none, it bounds itself. */
  days?: number;
  /** In place of the bounds here. */
  trim?(project: Project, scratch: Scratch): void;
  /** In place of dropping its files that hold a text: takes out all that has been noted as erased. */
  erase?(project: Project): Promise<void>;
  /** It repeats what the project's files say, so a text in it is no copy of a memory or a run. */
  mirrorsFiles?: boolean;
  /** For files that do not hold their bytes as they are. It is given one piece at a time. */
  decode?(piece: Buffer): Buffer;
  megabytes?: number;
  /** Only the names that end so. */
  ending?: string;
}

function bytesIn(path: string): number {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  const inside = stats?.isDirectory() ? namesIn(path).map((name) => bytesIn(join(path, name))) : [];
  return inside.reduce((sum, bytes) => sum + bytes, Math.max(BLOCK_BYTES, stats?.size ?? 0));
}

/** The oldest go first. */
export function trim({ stateDir }: Project, { folder, days, megabytes = 16, ending = "" }: Scratch): void {
  if (days === undefined) return;
  const entries = namesIn(join(stateDir, folder))
    .filter((name) => name.endsWith(ending))
    .map((name) => join(stateDir, folder, name))
    .map((path) => ({ path, age: Date.now() - (lstatSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0) }))
    .sort((a, b) => a.age - b.age);
  let room = megabytes * 1024 * 1024;
  for (const { path, age } of entries) {
    room -= bytesIn(path);
    if (age > days * DAY_MS || (room < 0 && age > IN_USE_MS)) rmSync(path, { recursive: true, force: true });
  }
}
