// Apple's SQLite loads no extensions, so the macOS binary carries one that does.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../src/core/base/digest.ts";
import { ROOT, run } from "./run.ts";

/** conda-forge's build without ICU, which links to nothing but the system's C library. */
export const MAC_SQLITE = {
  version: "3.53.0",
  build: "h1b79a29_0",
  sha256: "8bf9ff7466d0e404dcb6e9f8eeef9fb3d8db2b54b1feebc126d6c4bf0748880a",
};

const HOMEBREW_SQLITE = "/opt/homebrew/opt/sqlite/lib/libsqlite3.dylib";

export async function pinnedSqlite(): Promise<string> {
  const { version, build } = MAC_SQLITE;
  const prefix = join(ROOT, ".cache/release", `libsqlite-${version}-${build}`);
  const library = join(prefix, `lib/libsqlite3.${version}.dylib`);
  if (!existsSync(library)) {
    if (!Bun.which("micromamba"))
      throw new Error("The macOS build needs micromamba, to fetch SQLite from conda-forge.");
    const flags = ["--yes", "--quiet", "--no-deps", "--always-copy", "--platform=osx-arm64", "--channel=conda-forge"];
    await run(["micromamba", "create", ...flags, "--prefix", prefix, `libsqlite=${version}=${build}`], ROOT, {
      ...process.env,
      CONDA_OVERRIDE_OSX: "13",
    });
  }
  if (sha256(await Bun.file(library).bytes()) !== MAC_SQLITE.sha256) {
    throw new Error(`${library} does not match its pinned digest. Delete ${prefix} and try again.`);
  }
  return library;
}

/** A build for this Mac alone may take the one that is at hand. */
export async function localSqlite(): Promise<string> {
  if (existsSync(HOMEBREW_SQLITE)) return HOMEBREW_SQLITE;
  if (Bun.which("micromamba")) return pinnedSqlite();
  throw new Error("Apple's SQLite loads no extensions. Run `brew install sqlite`, or install micromamba.");
}
