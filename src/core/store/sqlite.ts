// Every connection is made with this module's `Database`, since the library can be chosen only before the first.
import { Database } from "bun:sqlite";

if (process.platform === "darwin") {
  try {
    // Required here, so that the other builds load neither module.
    const { sqlite }: typeof import("#native") = require("#native");
    const { unpacked }: typeof import("../base/native.ts") = require("../base/native.ts");
    if (sqlite) Database.setCustomSQLite(unpacked(sqlite));
  } catch {
    // A sandbox may forbid writing the cache. Apple's SQLite does everything but load sqlite-vec.
  }
}

export { Database };
