// What the integration queue and loops ask of the checks.
import { listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { kindOf } from "../../core/shell/disk.ts";
import { execute } from "./checks/execute.ts";
import { checksFor, isSource } from "./checks/readers.ts";
import { type CheckResult, chosen, runChecks } from "./checks/run-checks.ts";
import { INTERRUPTED, type Outcome } from "./checks/runs.ts";
import { closingOf, withOutput } from "./checks/wording.ts";
import { Workspace } from "./checks/workspace.ts";
import { writableLedger } from "./ledger/ledger.ts";

const DETAIL_LIMIT = 6000;

export const checkNames = async (context: Context, names: string[]): Promise<string[]> =>
  chosen(await Workspace.of(context), names).map(({ name }) => name);

export interface Checked {
  /** The checks that did not pass, by name. With none, it has passed. */
  faults: Map<string, "failed" | "unobserved">;
  detail: string;
  /** Their entries in the ledger. */
  runs: number[];
  /** Nothing was run, since no run could have shown it to be sound. */
  isUncheckable?: boolean;
  wasInterrupted?: boolean;
}

export const notChecked = (name: string, detail: string): Checked => ({
  faults: new Map([[name, "unobserved"]]),
  detail,
  runs: [],
});

function whyUncheckable(workspace: Workspace, changed: string[]): string | undefined {
  const [checks, { root }] = [workspace.checks(), workspace.project];
  if (checks.length === 0) return closingOf([]);
  const unread = changed.filter(
    (path) => isSource(path) && kindOf(`${root}/${path}`) && checksFor([path], checks, root).length === 0,
  );
  if (unread.length === 0) return undefined;
  return `No check reads ${listed(unread, 10)}. Add a check that does, or name it in a check's \`inputs\`. A person can also enqueue with --verify-command.`;
}

/** The context's project is a temporary worktree. `command` stands in for its checks, and for the need to have one for each changed file. */
export async function checkCommit(
  { changed, command, keep }: { changed: string[]; command: string | null; keep: boolean },
  context: Context,
): Promise<Checked> {
  const workspace = await Workspace.of(context);
  const lack = command ? undefined : whyUncheckable(workspace, changed);
  if (lack) return { ...notChecked("", lack), isUncheckable: true };
  const results: CheckResult[] = command
    ? [await execute(workspace.resolve(command), workspace, context, { keep })]
    : await runChecks(workspace, workspace.checks(), context, { keep });
  const faulty = results.filter(({ outcome }) => outcome !== "passed");
  // On the base, a check that was only guessed may be one that the project does not hold itself to.
  const isGuessed = !keep && !command && faulty.length > 0 && workspace.checks()[0]?.origin === "detected";
  const advice = isGuessed
    ? ["These checks were found, not chosen. `rutter check init` writes them down, so that a person can change them."]
    : [];
  return {
    faults: new Map(faulty.map((one) => [one.name ?? one.command, one.outcome === "failed" ? "failed" : "unobserved"])),
    detail: [...advice, closingOf(results), ...results.map(withOutput)].join("\n").slice(0, DETAIL_LIMIT),
    runs: results.flatMap(({ seq }) => seq ?? []),
    wasInterrupted: results.some(({ reason }) => reason === INTERRUPTED),
  };
}

/** Ties runs to a task's commit, its base and the merge that they ran on. */
export function recordIntegration(
  facts: { task: string; commit: string; base: string; merged: string; outcome: Outcome; runs: number[] },
  context: Context,
): number | null {
  const entry = { kind: "integration" as const, actor: context.actor, subject: facts.task, facts };
  return writableLedger(context).append([entry])[0] ?? null;
}
