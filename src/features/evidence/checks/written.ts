// What a run leaves for Rutter to read. A file from an earlier run says nothing about this one.

import { join } from "node:path";
import { statOf } from "../../../core/shell/disk.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import type { TestCounts } from "../runners/runner.ts";

/** The files that match, among those written since a time. */
export function writtenSince(cwd: string, pattern: string, since: number): string[] {
  const paths = /[*?{[]/.test(pattern)
    ? [...new Bun.Glob(pattern).scanSync({ cwd, absolute: true, dot: true })]
    : [join(cwd, pattern)];
  return paths.filter((path) => (statOf(path)?.mtimeMs ?? 0) >= since - 20);
}

export async function junitCounts(cwd: string, pattern: string, since: number): Promise<TestCounts | undefined> {
  const files = writtenSince(cwd, pattern, since);
  return files.length > 0
    ? (await import("./junit.ts")).countsInJunit(files.map((file) => textAt(file)).join("\n"))
    : undefined;
}
