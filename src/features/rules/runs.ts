import type { Context } from "../../core/operation/context.ts";
import { effectsOf, surroundingsOf } from "../../core/operation/effects.ts";
import type { EventOf } from "../../core/operation/events.ts";
import type { Run } from "../../core/shell/effects.ts";
import { onlyLooks } from "../../core/shell/looking.ts";
import { isAnyOf } from "../../core/shell/uses.ts";
import type { OptionsOf } from "./format.ts";
import type { Guardrail } from "./model.ts";
import { Notes } from "./trail.ts";
import { runKey } from "./world.ts";

/** The last of the runs that is what the rule asks for, given that the command as a whole succeeded. */
export function askedFor(rule: Guardrail, runs: Run[]): Run | undefined {
  const { must_run, any_exit } = rule.options as OptionsOf<"ran-since-edit">;
  return runs.findLast((run) => (run.decides || any_exit) && isAnyOf(run, must_run));
}

export async function noteRuns(
  event: EventOf<"after-shell" | "shell-failed">,
  rules: Guardrail[],
  { project, actor }: Context,
): Promise<void> {
  const { runs } = effectsOf({ kind: "shell", command: event.command }, surroundingsOf(event, project));
  const notes = await Notes.of(project, actor);
  for (const rule of rules.filter(({ check }) => check === "ran-since-edit")) {
    const run = askedFor(rule, runs);
    if (!run) continue;
    // What a wrapper runs follows it in the list, and is no later command.
    const later = runs.slice(runs.indexOf(run) + 1).filter(({ program }) => !run.args.includes(program));
    const mayEditAfter = later.some(({ program, args }) => program !== "git" && !onlyLooks(program, args));
    notes.noteRan(runKey(project, rule), Date.now() - (mayEditAfter ? (event.durationMs ?? 0) + 100 : 0));
  }
}
