import { statfsSync } from "node:fs";
import type { Watcher } from "./watcher.ts";

/** NFS, SMB in its three forms, FUSE, 9P, Ceph, AFS, VirtualBox's and Lustre: another machine's writes send no event. */
const LINUX_SHARED = [
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x00c36400, 0x5346414f, 0x786f4256, 0x0bd00bd0,
];

/** Undefined where events cannot be relied on. `markerDir` is a folder of Rutter's own on the same volume. */
export async function openWatcher(root: string, markerDir: string): Promise<Watcher | undefined> {
  const { type } = statfsSync(root);
  if (process.platform === "linux")
    return LINUX_SHARED.includes(type >>> 0) ? undefined : new (await import("./inotify.ts")).InotifyWatcher();
  // The numbers vary on macOS, where the system's own volume shows which is APFS's.
  if (type !== statfsSync("/").type) return undefined;
  return new (await import("./recursive-watcher.ts")).RecursiveWatcher(root, markerDir);
}
