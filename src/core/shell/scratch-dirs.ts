import { variables } from "../base/environment.ts";
import { absolute } from "./paths.ts";

/** The system's temp folders, then those of this user and this session. */
export function scratchDirsWith(own: string[]): string[] {
  const dirs = ["/tmp", "/var/tmp", "/dev/shm", "/private/tmp", "/private/var/tmp"];
  const { TMPDIR } = variables();
  // On macOS the real path of a temp folder starts with /private.
  for (const dir of TMPDIR ? [TMPDIR, `/private${TMPDIR}`, ...own] : own) {
    if (dir.startsWith("/") && dir.length > 1) dirs.push(absolute(dir, "/"));
  }
  return dirs;
}
