// Native libraries are embedded in the binary, and can be loaded only from a file of their own.
import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { NativeLibrary } from "#native";
import { digestAt, statIfThere, writeAtomically } from "./files.ts";
import { userCacheDir } from "./user-dirs.ts";

export function cachedPath(library: NativeLibrary): string {
  return join(userCacheDir(), "native", library.sha256.slice(0, 16), library.name);
}

/** Any write moves a file's time on from this. */
const UNPACKED_AT = new Date("2020-01-01T00:00:00Z");

function unpack(library: NativeLibrary): void {
  writeAtomically(cachedPath(library), readFileSync(library.embeddedAt), 0o755);
  utimesSync(cachedPath(library), UNPACKED_AT, UNPACKED_AT);
}

/** For a hook, which has no time to hash megabytes: the folder is named by the digest, and the size and time must agree. */
export function unpacked(library: NativeLibrary): string {
  const stats = statIfThere(cachedPath(library));
  if (stats?.size !== Bun.file(library.embeddedAt).size || stats.mtimeMs !== UNPACKED_AT.getTime()) mend(library);
  return cachedPath(library);
}

export const isIntact = (library: NativeLibrary): boolean => digestAt(cachedPath(library)) === library.sha256;

/** A sound copy in a cache that cannot be written is used as it is. */
function mend(library: NativeLibrary): void {
  try {
    unpack(library);
  } catch (error) {
    if (!isIntact(library)) throw error;
  }
}

export function unpackUnlessIntact(library: NativeLibrary): boolean {
  if (isIntact(library)) return false;
  unpack(library);
  return true;
}
