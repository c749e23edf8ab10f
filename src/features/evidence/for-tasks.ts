// What the integration queue and loops ask of the checks.
import type { Context } from "../../core/operation/context.ts";
import { execute } from "./checks/execute.ts";
import { type CheckResult, chosen, runChecks } from "./checks/run-checks.ts";
import type { Outcome } from "./checks/runs.ts";
import { Evidence, overall } from "./checks/standing.ts";
import { closingOf, withOutput } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { writableLedger } from "./ledger/ledger.ts";

const DETAIL_LIMIT = 6000;

export const checkNames = async (context: Context, names: string[]): Promise<string[]> =>
  chosen(await Workspace.of(context), names).map(({ name }) => name);

/** Runs those that may be run here and have no fresh pass. Empty when all have passed. */
export async function unmetChecks(names: string[], context: Context): Promise<string> {
  const workspace = await Workspace.of(context);
  const checks = chosen(workspace, names);
  const runnable = checks.filter((check) => workspace.mayRun(check, false));
  const evidence = new Evidence(workspace, context);
  const seen = checks.filter((check) => !runnable.includes(check)).map((check) => evidence.of(check));
  const unmet = (results: CheckResult[]): CheckResult[] => results.filter(({ outcome }) => outcome !== "passed");
  return [
    ...unmet(await runChecks(workspace, runnable, context, { changed: true })).map(withOutput),
    ...unmet(seen).map((one) => `${withOutput(one)} Run \`rutter check ${one.name}\`.`),
  ]
    .join("\n")
    .slice(0, DETAIL_LIMIT);
}

/** The context's project is a worktree that holds the merge. */
export async function checkMerge(
  facts: { task: string; commit: string; base: string; merged: string },
  command: string | null,
  context: Context,
): Promise<{ outcome: Outcome; detail: string; seq: number | null }> {
  const workspace = await Workspace.of(context);
  const results: CheckResult[] = command
    ? [await execute(workspace.resolve(command), workspace, context)]
    : await runChecks(workspace, workspace.checks(), context);
  const state = overall(results);
  const outcome = state === "stale" ? "unobserved" : state;
  const runs = results.flatMap(({ seq }) => seq ?? []);
  const [seq = null] = writableLedger(context).append([
    { kind: "integration", actor: context.actor, subject: facts.task, facts: { ...facts, outcome, runs } },
  ]);
  return { outcome, detail: [closingOf(results), ...results.map(withOutput)].join("\n").slice(0, DETAIL_LIMIT), seq };
}
