// The analysis's only looks at the disk.

import type { Dirent, Stats } from "node:fs";
import { closeSync, existsSync, lstatSync, openSync, readdirSync, readSync } from "node:fs";
import { dirname } from "node:path";
import { dependsOn } from "../base/file-cache.ts";
import { fitsGlob } from "../base/globs.ts";
import { realPath } from "../base/real-path.ts";
import { LIMITS } from "./effects.ts";
import { asGlob, fixedPart, hasWildcard, isUnresolved, nameOf } from "./paths.ts";

/** Of the path itself, not of what a link points to. Undefined for one that cannot be looked at. */
export function statOf(path: string): Stats | undefined {
  dependsOn(path);
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function kindOf(path: string): "file" | "folder" | "other" | undefined {
  const stats = statOf(path);
  return stats && (stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other");
}

/** None for a folder that cannot be read. */
export function entriesIn(folder: string): Dirent[] {
  dependsOn(folder);
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** The start of a regular file: one byte more than a script may have, so that the caller can tell it is too long. */
export function readStart(path: string): Buffer | undefined {
  if (kindOf(path) !== "file") return undefined;
  const buffer = Buffer.allocUnsafe(LIMITS.scriptBytes + 1);
  const file = openSync(path, "r");
  try {
    return buffer.subarray(0, readSync(file, buffer));
  } finally {
    closeSync(file);
  }
}

/** The names that a path's last part stands for. A glob is tried in its one folder, if that is known. */
export function namesMatching(path: string): string[] {
  const name = nameOf(path);
  if (!hasWildcard(name) || !hasWildcard(path)) return [name];
  const folder = path.slice(0, -name.length);
  if (kindOf(folder) !== "folder") return [];
  const glob = asGlob(name);
  const matches = (entry: string): boolean => fitsGlob(entry, glob) && (name.startsWith(".") || !entry.startsWith("."));
  return readdirSync(folder).filter(matches).slice(0, 1000);
}

/** With the links in its folders followed, and with `throughLast` the one that it is itself. */
export function realOf(path: string, throughLast: boolean): string {
  if (isUnresolved(path)) return path;
  const fixed = fixedPart(path);
  let existing = throughLast || fixed !== path ? fixed : dirname(path);
  dependsOn(existing);
  while (!existsSync(existing)) existing = dirname(existing);
  return existing === "/" ? path : realPath(existing) + path.slice(existing.length);
}

/** On a disk that ignores case, `SRC` is `src`, though git would find nothing by that name. */
export function asSpelledOnDisk(path: string): string {
  const fixed = fixedPart(path);
  const name = nameOf(fixed);
  const swapped = name === name.toLowerCase() ? name.toUpperCase() : name.toLowerCase();
  if (swapped === name || !kindOf(`${dirname(fixed)}/${swapped}`)) return path;
  const spelled = fixed.split("/").reduce((folder, part) => {
    const names = entriesIn(folder || "/").map((entry) => entry.name);
    const other = names.includes(part) ? part : names.find((one) => one.toLowerCase() === part.toLowerCase());
    return `${folder}/${other ?? part}`;
  });
  return kindOf(fixed) ? spelled + path.slice(fixed.length) : path;
}

const WALK_LIMIT = 5000;

/** The regular files in a folder, nearest first. Where there are too many to look at, the last is the folder itself. */
export function* filesUnder(folder: string, isPassedOver: (folder: string) => boolean): Generator<string> {
  const folders = [folder];
  let seen = 0;
  for (const inner of folders) {
    for (const entry of entriesIn(inner)) {
      if (++seen > WALK_LIMIT) return yield folder;
      const path = `${inner}/${entry.name}`;
      if (entry.isFile()) yield path;
      else if (entry.isDirectory() && !isPassedOver(path)) folders.push(path);
    }
  }
}

/** The files that a path stands for, apart from git's own and installed packages. */
export function filesMatching(path: string): string[] {
  if (isUnresolved(path)) return [];
  if (!hasWildcard(dirname(path)))
    return namesMatching(path)
      .map((name) => `${dirname(path)}/${name}`)
      .filter((file) => kindOf(file) === "file");
  const glob = asGlob(path);
  const isForeign = (folder: string): boolean => /\/(?:\.git|node_modules|\.venv)$/.test(folder);
  return [...filesUnder(fixedPart(path), isForeign)].filter((file) => fitsGlob(file, glob));
}

/** ELF, and 64-bit Mach-O. */
const PROGRAM_MAGIC = ["7f454c46", "cffaedfe"];

export function isProgram(path: string, stats = statOf(path)): boolean {
  try {
    return ((stats?.mode ?? 0) & 0o100) !== 0 && PROGRAM_MAGIC.includes(readStart(path)?.toString("hex", 0, 4) ?? "");
  } catch {
    return false;
  }
}
