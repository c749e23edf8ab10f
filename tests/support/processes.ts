import { readdirSync, readFileSync } from "node:fs";

function lineFromProc(pid) {
  try {
    return `${pid} ${readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ")}`;
  } catch {
    // It has ended since it was listed.
    return [];
  }
}

/** Each process's id and arguments. Every sandbox asks, so on Linux this spares a run of `ps`. */
export function processLines() {
  if (process.platform !== "linux")
    return Bun.spawnSync(["ps", "-A", "-ww", "-o", "pid=,args="]).stdout.toString().split("\n");
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap(lineFromProc);
}
