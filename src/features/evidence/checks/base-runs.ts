// Runs checks on the commit that a branch started from. Nothing of it goes into the ledger.

import { Failure } from "../../../core/base/failure.ts";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git } from "../../../core/project/git.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { redact, redactedJson } from "../../../core/secrets/redaction.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { explain } from "../../../core/store/explain.ts";
import { copyExactly, isFreeToWrite } from "../../../core/worktree/lending/ignored.ts";
import { lendTo } from "../../../core/worktree/lending/lend.ts";
import type { LocalFile } from "../../../core/worktree/local-files.ts";
import { isCopiedToLend } from "../../../core/worktree/packages.ts";
import { inTemporaryWorktree } from "../../../core/worktree/temporary.ts";
import { evidenceDir } from "../places.ts";
import { execute } from "./execute.ts";
import { LocalInputs } from "./local-inputs.ts";
import { INTERRUPTED, type RunResult } from "./runs.ts";
import { type Check, Workspace } from "./workspace.ts";

export type BaseRun = Pick<RunResult, "outcome" | "reason" | "tests" | "failures"> & { cached?: boolean };

const COPIED_BYTES = 1024 ** 3;

const notRun = (reason: string): BaseRun => ({ outcome: "unobserved", reason });

/** Both sides get the same settings, data and packages, so that only the commit's files differ. */
function lend(inputs: [string, LocalFile][], from: string, to: string): void {
  if (inputs.reduce((bytes, [, { file }]) => bytes + (file?.stats.size ?? 0), 0) > COPIED_BYTES)
    throw new Failure(
      "too_large",
      "Its ignored inputs are over 1 GiB, too much to copy. Leave some out with `!` in `inputs`.",
    );
  for (const [path, { file }] of inputs) {
    const [source, copy] = [`${from}/${path}`, `${to}/${path}`];
    const isOwn = file ? file.real === source : isCopiedToLend(path);
    if (isOwn && isFreeToWrite(copy)) copyExactly(source, copy);
  }
}

/** Each is run as this worktree defines it, so the base's own config starts nothing. */
async function runAll(checks: Check[], all: Check[], context: Context, isStopped: () => boolean): Promise<BaseRun[]> {
  const done = new Map<string, BaseRun>();
  async function run({ name, settings }: Check): Promise<BaseRun> {
    for (const needed of all.filter((other) => settings.needs.includes(other.name)))
      if ((await runOnce(needed)).outcome !== "passed") return notRun(`It needs ${needed.name}, which did not pass.`);
    const base = await Workspace.of(context);
    if (isStopped()) return notRun(INTERRUPTED);
    const target = { ...base.targetOf(settings), name };
    const { outcome, reason, tests, failures } = await execute(target, base, context, { keep: false });
    return { outcome, reason, tests, failures };
  }
  const runOnce = async (check: Check): Promise<BaseRun> =>
    done.get(check.name) ?? done.getOrInsert(check.name, await run(check));
  const runs: BaseRun[] = [];
  for (const check of checks) runs.push(await runOnce(check));
  return runs;
}

/** By name, for checks that have just run here, and so may. A result is kept for as long as all that it ran on is the same. */
export async function runsOnBase(
  checks: Check[],
  commit: string,
  workspace: Workspace,
  context: Context,
): Promise<Map<string, BaseRun>> {
  const { project } = workspace;
  const all = workspace.checks();
  const local = new LocalInputs(await workspace.look());
  const inputs = [...new Map(checks.flatMap(({ scope }) => local.given({ ...scope, on: [] })))];
  const content = shortHash(
    git(project.root, ["rev-parse", `${commit}^{tree}`]).stdout,
    JSON.stringify(all.map(({ name, settings }) => [name, settings])),
    ...inputs.map(([path, { signature }]) => `${path} ${signature}`).sort(),
  );
  const pathOf = ({ name }: Check): string => `${evidenceDir(project)}/base-runs/${shortHash(content, name)}`;

  const runs = new Map<string, BaseRun>();
  for (const check of checks) {
    const [kept] = Bun.JSONL.parseChunk(readOwn(pathOf(check)) ?? "").values as BaseRun[];
    if (kept?.outcome) runs.set(check.name, { ...kept, cached: true });
  }
  const wanted = checks.filter(({ name }) => !runs.has(name));
  if (wanted.length === 0) return runs;
  const fresh = await inTemporaryWorktree(project, commit, (own, isStopped) => {
    const { root, mainRoot } = project;
    // A worktree inside the main checkout may have only some packages, and find the rest by looking upwards.
    lendTo(own, [...new Set(isWithin(root, mainRoot) ? [mainRoot, root] : [root, mainRoot])]);
    lend(inputs, root, own.root);
    return runAll(wanted, all, { ...context, project: own }, isStopped);
  }).catch((error) => wanted.map(() => notRun(redact(explain(error, project.stateDir).message))));
  for (const [at, check] of wanted.entries()) {
    const run = fresh[at] as BaseRun;
    runs.set(check.name, run);
    // A failure with no test's result may be the machine's, as a timeout is.
    if (run.outcome === "passed" || (run.outcome === "failed" && (run.tests || !run.reason)))
      bestEffort(project, "base runs", () => writeAtomically(pathOf(check), redactedJson(run), 0o600, false));
  }
  return runs;
}
