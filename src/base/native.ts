// Native libraries are embedded in the binary, and can be loaded only from a file of their own.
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
export async function unpacked(library: NativeLibrary): Promise<string> {
  if (statIfThere(cachedPath(library))?.size !== Bun.file(library.embeddedAt).size) await unpack(library);
  return cachedPath(library);
}
