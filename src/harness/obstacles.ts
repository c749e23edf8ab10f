// What stands in the way of an install, in any harness.
import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { statIfThere } from "../core/base/files.ts";
import { realPath } from "../core/base/real-path.ts";

export const linksOnTheWay = (path: string): string[] =>
  [dirname(path), path].filter((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());

/** The other binaries among those installed. An install whose binary is gone has nothing left to protect. */
export function rivalsAmong(programs: (string | undefined)[], executable: string): string[] {
  const binaries = new Set(programs.flatMap((path) => (path && statIfThere(path) ? realPath(path) : [])));
  return [...binaries].filter((path) => path !== realPath(executable));
}
