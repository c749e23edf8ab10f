import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { execute } from "../checks/execute.ts";
import { type CheckResult, runChecks } from "../checks/run-checks.ts";
import { Evidence } from "../checks/standing.ts";
import { Workspace } from "../checks/workspace.ts";

/** A command runs only from the shell of whoever gave it, and only if the guard would let it. */
async function whyNotRun(command: string, author: string, context: Context): Promise<string | undefined> {
  if (context.surface !== "cli" || sessionOf(author) !== sessionOf(context.actor)) return "It is not run from here.";
  const { loadPolicy, deciders } = await import("../../rules/index.ts");
  const hazard = await (await loadPolicy()).hazardIn(command, context, deciders);
  return hazard && `It was not run. ${hazard}`;
}

/** Runs those of a claim's checks and commands that have no passing evidence, as far as this caller may. */
export async function runFor(texts: string[], author: string, context: Context): Promise<Map<string, CheckResult>> {
  const results = new Map<string, CheckResult>();
  for (const text of context.surface === "cli" || context.mayExecute ? texts : []) {
    const workspace = await Workspace.of(context);
    const target = workspace.resolve(text);
    const check = workspace.checks().find(({ name }) => name === text);
    const standing = new Evidence(workspace, context).of(target);
    if (standing.outcome === "passed") continue;
    const reason = check ? undefined : await whyNotRun(text, author, context);
    const ran = reason
      ? []
      : check
        ? await runChecks(workspace, [check], context, { changed: true })
        : [await execute(target, workspace, context)];
    results.set(
      text,
      ran.find(({ name }) => name === target.name) ?? {
        ...standing,
        reason: standing.outcome === "failed" ? standing.reason : reason,
      },
    );
  }
  return results;
}
