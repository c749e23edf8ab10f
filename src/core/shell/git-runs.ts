import type { Effects, Run } from "./effects.ts";
import { gitCommand } from "./git-command.ts";
import { verbPlacesFiles } from "./programs/git.ts";

export interface GitRun {
  verb: string;
  args: string[];
  cwd: string;
  input: string;
  remote: boolean;
  /** How many runs of any program come before it. */
  order: number;
}

export function gitRuns({ runs }: Pick<Effects, "runs">): GitRun[] {
  const found: GitRun[] = [];
  for (const [order, run] of runs.entries()) {
    if (run.program === "git" && !run.args.includes("--help") && !run.args.includes("-h"))
      found.push({ ...run, order, ...gitCommand(run.args, run.cwd) });
  }
  return found;
}

/** Whether git itself would put files in the worktree, which are then nobody's edits. */
export const placesFiles = (run: Run): boolean =>
  gitRuns({ runs: [run] }).some(({ verb, args }) => verbPlacesFiles(verb, args));
