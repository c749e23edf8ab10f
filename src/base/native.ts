// Native libraries are embedded in the binary, and can be loaded only from a file of their own.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { NativeLibrary } from "#native";
import { statIfThere, writeAtomically } from "./files.ts";
import { userCacheDir } from "./user-dirs.ts";

export function cachedPath(library: NativeLibrary): string {
  return join(userCacheDir(), "native", library.sha256.slice(0, 16), library.name);
}

export async function unpack(library: NativeLibrary): Promise<void> {
  writeAtomically(cachedPath(library), await Bun.file(library.embeddedAt).bytes(), 0o755);
}

/** For a hook, which has no time to hash megabytes: the folder is named by the digest, and the size must agree. */
const isUnpacked = (library: NativeLibrary): boolean =>
  statIfThere(cachedPath(library))?.size === Bun.file(library.embeddedAt).size;

export async function unpacked(library: NativeLibrary): Promise<string> {
  if (!isUnpacked(library)) await unpack(library);
  return cachedPath(library);
}

/** For a module that needs the library as it loads, and so cannot wait. */
export function unpackedNow(library: NativeLibrary): string {
  if (!isUnpacked(library)) writeAtomically(cachedPath(library), readFileSync(library.embeddedAt), 0o755);
  return cachedPath(library);
}
