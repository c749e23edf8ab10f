import type { Effects, Run } from "../../../core/shell/effects.ts";
import { isAmong } from "../../../core/shell/table.ts";

const MOST_PARTS = 24;
/** What these start is the command, for all that a lesson cares. */
const TRANSPARENT = "bash sh zsh env time timeout gtimeout nice nohup command exec";

export interface Started {
  run: Run;
  /** What it starts in turn. */
  inner: Run[];
}

/** The programs that a command line itself starts, without those in its substitutions. */
export function startedBy({ runs }: Effects): Started[] {
  const started: Started[] = [];
  let last: Started | undefined;
  for (const run of runs.filter(({ isShown }) => isShown)) {
    if (last?.run.wraps && run.depth > last.run.depth) last.inner.push(run);
    else if (
      run.wraps &&
      isAmong(run.program, TRANSPARENT) &&
      (!run.program.endsWith("sh") || /^-\w*c/.test(run.args[0] ?? ""))
    )
      last = undefined;
    else {
      last = { run, inner: [] };
      started.push(last);
    }
  }
  return started.slice(-MOST_PARTS);
}
