// Runs one target, and sees what it does.

import { writeSync } from "node:fs";
import { join } from "node:path";
import { plainEnvironment, runToEnd, Tail } from "../../../core/base/process.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { Project } from "../../../core/project/project.ts";
import { OutputReader } from "../../../core/runners/output.ts";
import { statOf } from "../../../core/shell/disk.ts";
import { explain } from "../../../core/store/explain.ts";
import { isolate } from "../../../core/worktree/lending/isolation.ts";
import { runnersIn } from "./reading.ts";
import { resultsOfRun } from "./results.ts";
import {
  concluded,
  concludeRun,
  type Observation,
  type Recording,
  type RunResult,
  runsOf,
  SNAPSHOT_LIMIT,
} from "./runs.ts";
import type { Target, Workspace } from "./workspace.ts";

const OUTPUT_HELD = 128 * 1024;

export interface Manner extends Omit<Recording, "before" | "after" | "written" | "startedAt"> {
  /** The words to run in place of the shell, with this process's input and output. */
  argv?: string[];
  /** Its output goes to standard error, since standard output is for the result. */
  printsAside?: boolean;
}

function pass(bytes: Uint8Array, fd: number): void {
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(fd, bytes, written);
    } catch (error) {
      // A reader that is slow is waited for, and one that has gone is no reason to lose the run.
      if (Object(error).code !== "EAGAIN") return;
      Bun.sleepSync(2);
    }
  }
}

async function observe(
  { settings, reading }: Target,
  project: Project,
  { argv, printsAside }: Manner,
): Promise<Omit<Observation, "ms">> {
  const cwd = join(project.root, settings.dir);
  using isolation = isolate(project, { ...plainEnvironment(), ...settings.env });
  const { env } = isolation;
  // Otherwise a package whose tests are all skipped reads as one that passed.
  if (runnersIn(reading).some(({ name }) => name === "go")) env.GOFLAGS = `${env.GOFLAGS ?? ""} -v`.trim();
  const [tail, counter, startedAt] = [new Tail(OUTPUT_HELD), new OutputReader(runnersIn(reading)), Date.now()];
  const ending = await runToEnd(argv ?? ["sh", "-c", settings.run ?? ""], {
    cwd,
    env,
    timeoutMs: settings.timeout * 1000,
    sharesInput: argv !== undefined,
    onOutput(bytes, stream) {
      tail.add(bytes);
      counter.add(bytes, stream);
      if (argv) pass(bytes, stream === "stdout" && !printsAside ? 1 : 2);
    },
  });
  const { junit, tests: hasTests } = settings;
  const { counts, failures } = await resultsOfRun({ runners: counter.runners, output: counter, cwd, startedAt, junit });
  const tests = junit || (reading.steps.length > 0 && hasTests !== false) ? counts : undefined;
  const foreign = isolation.foreignFile();
  const conclusion = foreign && {
    outcome: "unobserved" as const,
    reason: `It loaded ${foreign} in place of this worktree's own code. Install the project here, in an environment of its own.`,
  };
  return { ...ending, tests, failures, output: tail.text, conclusion: conclusion || undefined };
}

export async function execute(
  target: Target,
  workspace: Workspace,
  context: Context,
  manner: Manner = {},
  before = workspace.tree,
): Promise<RunResult> {
  const { settings } = target;
  const cwd = join(workspace.project.root, settings.dir);
  const [startedAt, clock] = [Date.now(), performance.now()];
  const seen = !statOf(cwd)
    ? concluded("unobserved", `Its folder, ${settings.dir}, is missing.`)
    : settings.schema
      ? await (await import("./schema-check.ts")).validateFiles(settings, workspace)
      : settings.dataset
        ? await (await import("./eval-check.ts")).runEval(settings, cwd)
        : await observe(target, workspace.project, manner);
  const observation = { ...seen, ms: performance.now() - clock };
  const [look, writing] = [workspace.look(), before.writtenSince(startedAt, target.scope)];
  // While git looks.
  const looking = Promise.all([before.readAheadFor(look, target.scope), writing]);
  const state = { digest: before.digest(target.scope), snapshot: before.snapshotWithin(SNAPSHOT_LIMIT) };
  runsOf(context, target);
  const [after, written] = await looking;
  const recording = { ...manner, before: state, after, written, startedAt };
  try {
    const result = concludeRun(target, observation, recording, context);
    if (result.seq !== null && target.name)
      (await import("./coverage.ts")).keepCoverage(target, result.seq, startedAt, context.project);
    return result;
  } catch (error) {
    const { code, message } = explain(error, context.project.stateDir);
    if (code !== "read_only" && code !== "disk_full") throw error;
    console.warn(
      `rutter: The run was not recorded. ${message} From an agent's sandbox, run the check's own command, which the hook records.`,
    );
    return concludeRun(target, observation, { ...recording, keep: false }, context);
  }
}
