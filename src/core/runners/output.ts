// Reads what test runners print, line by line.

import { isSetIn, RUNNERS } from "./index.ts";
import type { Runner, RunnerDefinition, TestCounts, TestResults } from "./runner.ts";
import { LINE_LIMIT, type LineRule, Tally } from "./tally.ts";

/** Turbo, pnpm, Bun and mise put a package's or a task's name in front of each line. */
const PREFIX = /^(?:(?:[@\w./-]+[: ])?test(?::[\w-]+)?:|\[test(?::[\w-]+)?\])(?: |$)/;
/** What ran the runner says that something failed, which may be a run that is out of view. */
export const OUTER_FAILURE =
  /^\s*(?:npm (?:error|ERR!) |ELIFECYCLE|ERR_PNPM_|error Command failed|error: (?:script "|[Rr]ecipe `)|Exited with code [1-9]|g?make(?:\[\d+\])?: \*\*\*|ERROR +run failed|Failed: +\S+#|Failed tasks:|(?:\[\S+\] |mise )?ERROR task failed|task: Failed to run|evaluation failed :\(|ERROR: Coverage for |Coverage failure: |SimpleCov failed with exit|Segmentation fault|Killed$|Terminated$)/;

interface Listener {
  definition: RunnerDefinition;
  tally: Tally;
  rules: LineRule[];
}

export function sumOf(all: TestCounts[]): TestCounts | undefined {
  if (all.length <= 1) return all[0];
  const total = (kind: "passed" | "failed" | "skipped"): number => all.reduce((sum, one) => sum + one[kind], 0);
  return { passed: total("passed"), failed: total("failed"), skipped: total("skipped") };
}

export class OutputReader {
  private readonly listeners: Listener[];
  private sawOuterFailure = false;
  private readonly unfinished = { stdout: "", stderr: "" };
  private readonly decoders = { stdout: new TextDecoder(), stderr: new TextDecoder() };

  /** With none, any runner may have printed it. */
  constructor(readonly runners: Runner[] = []) {
    const definitions = RUNNERS.filter(({ name }) => runners.length === 0 || runners.some((one) => one.name === name));
    this.listeners = definitions.map((definition) => {
      const tally = new Tally();
      return { definition, tally, rules: definition.rules(tally) };
    });
  }

  add(bytes: Uint8Array, stream: "stdout" | "stderr" = "stdout"): void {
    const lines = (this.unfinished[stream] + this.decoders[stream].decode(bytes, { stream: true })).split("\n");
    this.unfinished[stream] = lines.pop()?.slice(0, LINE_LIMIT + 1) ?? "";
    for (const line of lines)
      if (line.length <= LINE_LIMIT) this.take(Bun.stripANSI(line).trimEnd().replace(PREFIX, ""));
  }

  /** With the folder that it ran in, a blind spot in the runner's settings is heeded. */
  end(cwd?: string): TestResults {
    for (const stream of ["stdout", "stderr"] as const)
      if (this.unfinished[stream]) this.add(Uint8Array.of(10), stream);
    // A line such as "FAIL" is a runner's only if that was run, or has shown itself by a count.
    const heard = this.listeners.filter(({ tally }) => this.runners.length > 0 || tally.counts);
    const counts = sumOf(heard.flatMap(({ tally }) => tally.counts ?? []));
    const hasPassed = ({ definition, tally }: Listener): boolean =>
      tally.isClosed &&
      !tally.isInDoubt &&
      (tally.sawBlindSpot ||
        !(
          this.runners.some(({ name, hasBlindSpot }) => hasBlindSpot && name === definition.name) ||
          (cwd !== undefined && definition.blindSpot && isSetIn(definition, definition.blindSpot.setting, cwd))
        ));
    const closing = heard.some(({ tally }) => tally.hasFailed)
      ? "failed"
      : (counts?.passed || this.runners.some(({ reports }) => reports)) &&
          !this.sawOuterFailure &&
          heard.every(hasPassed)
        ? "passed"
        : undefined;
    return { counts, closing, failures: heard.flatMap(({ tally }) => tally.failures) };
  }

  keepsReportsOf(task: string): boolean {
    return this.listeners.some(({ tally }) => tally.keptReports.has(task));
  }

  /** Those of the runners that write no reports. */
  unreportedCounts(): TestCounts[] {
    return this.listeners.flatMap(({ definition, tally }) => (!definition.reports && tally.counts) || []);
  }

  private take(line: string): void {
    this.sawOuterFailure ||= OUTER_FAILURE.test(line);
    for (const { tally, rules } of this.listeners) {
      const [pattern, apply] = rules.find(([pattern]) => pattern.test(line)) ?? [];
      if (apply) apply(...(pattern?.exec(line) ?? []).slice(1).map((group) => group ?? ""));
      else tally.follow(line);
      tally.lines++;
    }
  }
}

export function resultsIn(output: string, runners?: Runner[], cwd?: string): TestResults {
  const reader = new OutputReader(runners);
  reader.add(Buffer.from(output));
  return reader.end(cwd);
}
