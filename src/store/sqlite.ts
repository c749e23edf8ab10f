// Every connection is made with this module's `Database`, since the library can be chosen only before the first.
import { Database } from "bun:sqlite";
import { sqlite } from "#native";
import { unpackedNow } from "../base/native.ts";

if (process.platform === "darwin" && sqlite) {
  try {
    Database.setCustomSQLite(unpackedNow(sqlite));
  } catch {
    // A sandbox may forbid writing the cache. Apple's SQLite does everything but load sqlite-vec.
  }
}

export { Database };
