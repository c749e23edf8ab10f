// What the integration queue and loops ask of the checks.
import type { Context } from "../../core/operation/context.ts";
import { execute } from "./checks/execute.ts";
import { type CheckResult, chosen, runChecks } from "./checks/run-checks.ts";
import type { Outcome } from "./checks/runs.ts";
import { overall } from "./checks/standing.ts";
import { closingOf, withOutput } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { writableLedger } from "./ledger/ledger.ts";

const DETAIL_LIMIT = 6000;

export const checkNames = async (context: Context, names: string[]): Promise<string[]> =>
  chosen(await Workspace.of(context), names).map(({ name }) => name);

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
