import { shortHash } from "../../../core/base/short-hash.ts";
import { commandOf, type EventOf } from "../../../core/call/event.ts";
import type { Facts } from "../../../core/call/facts.ts";
import type { Decisions } from "../../../core/decision/decision.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { hasState } from "../../../core/project/state.ts";
import { Learner, type SeenCall } from "../observed/learner.ts";
import { outcomeOf } from "../observed/outcome.ts";
import { changeTrail, liveTrail } from "../observed/trail.ts";

/** In two steps, since one that finds its store busy is taken again. */
function learning(seen: SeenCall, context: Context): Decisions {
  const learner = new Learner(context, true);
  return [
    { record: () => changeTrail(context, (trail) => learner.take(seen, trail)) },
    {
      record: async () =>
        learner.changed.size > 0 &&
        (await import("../observed/lessons.ts")).keepLessons([...learner.changed.values()], context),
    },
  ];
}

export async function afterShell(event: EventOf<"after-shell" | "shell-failed">, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  const { call, output, kind } = event;
  // Otherwise a person cut it short, it goes on, or the harness does not say.
  const exitCode = event.exitCode ?? (kind === "shell-failed" && output ? 1 : undefined);
  if (exitCode === undefined) return undefined;
  const command = commandOf(call);
  const surroundings = { ...facts.surroundings(), root: facts.here().project.root };
  const seen: SeenCall = {
    ...outcomeOf({ command, output, exitCode, surroundings, effects: facts.effects() }),
    call: shortHash(call.id ?? facts.delivery),
    session: sessionOf(context.actor),
    actor: context.actor,
    at: Date.now(),
  };
  const hasFailed = seen.failed !== undefined || kind === "shell-failed";
  const recalled = hasFailed
    ? await (await import("./failure.ts")).recallOnFailure(seen, command, output, context)
    : undefined;
  if (!hasState(context.project)) return recalled?.shown;
  const { failing } = liveTrail(context);
  return [
    recalled?.shown,
    failing.length > 0 ? (await import("./capture.ts")).askForLesson(failing, seen, context) : undefined,
    learning({ ...seen, isKnown: recalled?.isKnown }, context),
  ];
}
