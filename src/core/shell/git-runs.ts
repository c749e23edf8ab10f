import type { Subject } from "../../features/guard/rule.ts";
import { gitCommand } from "./git-command.ts";

export interface GitRun {
  verb: string;
  args: string[];
  cwd: string;
  input: string;
  remote: boolean;
  /** How many runs of any program come before it. */
  order: number;
}

export function gitRuns({ runs }: Pick<Subject, "runs">): GitRun[] {
  const found: GitRun[] = [];
  for (const [order, run] of runs.entries()) {
    if (run.program === "git" && !run.args.includes("--help") && !run.args.includes("-h"))
      found.push({ ...run, order, ...gitCommand(run.args, run.cwd) });
  }
  return found;
}
