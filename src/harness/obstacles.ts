// What stands in the way of an install, in any harness.
import { lstatSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { statIfThere } from "../core/base/files.ts";

export const linksOnTheWay = (path: string): string[] =>
  [dirname(path), path].filter((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());

/** The other binaries among those installed. An install whose binary is gone has nothing left to protect. */
export const rivalsAmong = (programs: (string | undefined)[], executable: string): (string | undefined)[] =>
  [...new Set(programs)].filter((path) => path && statIfThere(path) && realpathSync(path) !== realpathSync(executable));
