import { lstatSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

/**
 * The path with its links followed, which must exist. On macOS the runtime's own function opens the file. That throws
 * for one that may not be read, waits for a pipe, and on closing drops this process's locks on a database.
 */
export function realPath(path: string): string {
  if (statSync(path).isDirectory()) {
    try {
      // This also gives the letter case that is on the disk.
      return realpathSync.native(path);
    } catch (error) {
      if (dirname(path) === path) throw error;
    }
  }
  const folder = realPath(dirname(path));
  const own = join(folder, basename(path));
  if (!lstatSync(own).isSymbolicLink()) return own;
  const target = readlinkSync(own);
  return realPath(isAbsolute(target) ? target : `${folder}/${target}`);
}
