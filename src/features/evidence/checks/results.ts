// What became of a run's tests, by what it printed and by the reports that it wrote.

import { basename, dirname } from "node:path";
import { OutputReader, sumOf } from "../../../core/runners/output.ts";
import type { Runner, TestResults } from "../../../core/runners/runner.ts";
import { textAt } from "../../../core/worktree/texts.ts";
import { filesIn, isWrittenSince, writtenSince } from "./written.ts";

/** How far below a build's folder its modules are looked for. */
const MODULES = ["", "*/", "*/*/", "*/*/*/"];

export interface FinishedRun {
  runners: Runner[];
  /** The text, or a reader for these runners that has been given all of it. */
  output: string | OutputReader;
  cwd: string;
  startedAt: number;
  /** The report that the check's settings name. Its counts are then the only ones. */
  junit?: string;
}

async function reportedIn(files: string[]): Promise<TestResults | undefined> {
  if (files.length === 0) return undefined;
  return (await import("./junit.ts")).resultsInJunit(files.map((file) => textAt(file) ?? ""));
}

export async function resultsOfRun({ runners, output, cwd, startedAt, junit }: FinishedRun): Promise<TestResults> {
  const reader = typeof output === "string" ? new OutputReader(runners) : output;
  if (typeof output === "string") reader.add(Buffer.from(output));
  const printed = reader.end(cwd);
  const files = junit
    ? writtenSince(cwd, junit, startedAt)
    : [...new Set(runners.flatMap(({ reports }) => reports ?? []))]
        .flatMap((reports) => MODULES.flatMap((module) => filesIn(cwd, module + reports, false)))
        .filter((file) => isWrittenSince(file, startedAt) || reader.keepsReportsOf(basename(dirname(file))));
  const reported = await reportedIn(files);
  const counts = junit
    ? reported?.counts
    : reported?.counts
      ? sumOf([reported.counts, ...reader.unreportedCounts()])
      : (printed.counts ?? (printed.closing === "passed" ? { passed: 0, failed: 0, skipped: 0 } : undefined));
  return {
    counts,
    closing: counts?.failed ? "failed" : counts?.passed || printed.closing === "failed" ? printed.closing : undefined,
    failures: reported?.failures.length ? reported.failures : printed.failures,
  };
}
