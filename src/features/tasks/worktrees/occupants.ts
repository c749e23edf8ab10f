import { readlinkSync } from "node:fs";
import { namesIn } from "../../../core/base/files.ts";

function folderOf(pid: string): [pid: string, folder: string][] {
  try {
    return [[pid, readlinkSync(`/proc/${pid}/cwd`)]];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

/** The folder that each process is in. */
export function workingFolders(): [pid: string, folder: string][] {
  if (process.platform === "linux")
    return namesIn("/proc").flatMap((name) => (/^\d+$/.test(name) ? folderOf(name) : []));
  const { stdout } = Bun.spawnSync(["/usr/sbin/lsof", "-nP", "-d", "cwd", "-F", "pn"]);
  return [...stdout.toString().matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm)].map(([, pid = "", folder = ""]) => [
    pid,
    folder,
  ]);
}
