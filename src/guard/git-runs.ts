import { gitCommand } from "../shell/git-command.ts";
import type { Subject } from "./rule.ts";

export interface GitRun {
  verb: string;
  args: string[];
  cwd: string;
  input: string;
  remote: boolean;
}

export function gitRuns({ runs }: Subject): GitRun[] {
  const found: GitRun[] = [];
  for (const run of runs) {
    if (run.program === "git" && !run.args.includes("--help") && !run.args.includes("-h"))
      found.push({ ...run, ...gitCommand(run.args, run.cwd) });
  }
  return found;
}
