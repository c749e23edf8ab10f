// When a session last ran what a `ran-since-edit` rule asks for.

import { shortHash } from "../../core/base/short-hash.ts";
import type { Facts } from "../../core/call/facts.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import type { Run } from "../../core/shell/effects.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import { openMarks } from "../../core/store/marks.ts";
import type { OptionsOf } from "./format.ts";
import type { Guardrail } from "./model.ts";

const RAN = "ran";
const RAN_ON = "ran on";

const runKey = ({ root }: Project, { name }: Guardrail): string => shortHash(root, name);

/** By any actor of the session, in this worktree. */
export const ranAt = ({ project, resources, actor }: Context, rule: Guardrail): number =>
  Number(resources.use(openMarks).get(sessionOf(actor), RAN, runKey(project, rule)) ?? 0);

async function digestFor({ on, ignore }: Guardrail, context: Context, facts: Facts): Promise<string> {
  const { Tree } = await import("../../core/worktree/tree.ts");
  const { worktreeOf } = await import("../../core/operation/worktrees.ts");
  return (await Tree.of(worktreeOf(context), undefined, await facts.files(context.project))).digest({ on, ignore });
}

/** Whether the rule's files are again as they were at that run, as after an edit that was taken back. */
export async function ranOnTheseFiles(rule: Guardrail, context: Context, facts: Facts): Promise<boolean> {
  const digest = context.resources.use(openMarks).get(sessionOf(context.actor), RAN_ON, runKey(context.project, rule));
  return Boolean(digest) && digest === (await digestFor(rule, context, facts));
}

/** The last of the runs that is what the rule asks for, given that the command as a whole succeeded. */
export function askedFor(rule: Guardrail, runs: Run[]): Run | undefined {
  const { must_run, any_exit } = rule.options as OptionsOf<"ran-since-edit">;
  return runs.findLast((run) => (run.decides || any_exit) && isAnyOf(run, must_run));
}

export async function noteRuns(durationMs = 0, rules: Guardrail[], context: Context, facts: Facts): Promise<void> {
  const [{ project, resources, actor }, { runs }] = [context, facts.effects()];
  for (const rule of rules) {
    const run = askedFor(rule, runs);
    if (!run) continue;
    // What a wrapper runs follows it in the list, and is no later command.
    const later = runs.slice(runs.indexOf(run) + 1).filter(({ program }) => !run.args.includes(program));
    const mayEditAfter = later.some(({ program, onlyReads }) => program !== "git" && !onlyReads);
    const at = Date.now() - (mayEditAfter ? durationMs + 100 : 0);
    resources.use(openMarks).set(sessionOf(actor), RAN, runKey(project, rule), `${at}`);
    // The digest leaves out the files that git ignores.
    if (rule.at.includes("turn-end") && !rule.ignoredFiles && !mayEditAfter && project.commonDir)
      resources
        .use(openMarks)
        .set(sessionOf(actor), RAN_ON, runKey(project, rule), await digestFor(rule, context, facts));
  }
}
