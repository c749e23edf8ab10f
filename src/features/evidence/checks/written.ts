// What a run leaves for Rutter to read. A file from an earlier run says nothing about this one.

import { join } from "node:path";
import { statOf } from "../../../core/shell/disk.ts";

export function filesIn(cwd: string, pattern: string, dot = true): string[] {
  if (!/[*?{[]/.test(pattern)) return [join(cwd, pattern)];
  try {
    return [...new Bun.Glob(pattern).scanSync({ cwd, absolute: true, dot })];
  } catch {
    // A folder that cannot be read, such as a container's, is no reason to lose the run.
    return [];
  }
}

export const isWrittenSince = (path: string, since: number): boolean => (statOf(path)?.mtimeMs ?? 0) >= since - 20;

/** The files that match, among those written since a time. */
export const writtenSince = (cwd: string, pattern: string, since: number): string[] =>
  filesIn(cwd, pattern).filter((path) => isWrittenSince(path, since));
