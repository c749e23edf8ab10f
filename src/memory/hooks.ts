import type { HookHandler } from "../operation/component.ts";
import type { Context } from "../operation/context.ts";
import type { Outcome } from "../operation/events.ts";

async function policyOutcome(context: Context): Promise<Outcome> {
  const [{ frame }, { writePolicy }] = await Promise.all([import("../operation/frame.ts"), import("./policy.ts")]);
  return { context: frame("policy", writePolicy(context.project).text) };
}

/** The push's own code and SQLite load only when no service answers. */
async function pushOutcome(text: string, context: Context): Promise<Outcome> {
  const answer = await context.service?.ask("memory_push", { text }, context.actor);
  if (answer) return answer.result as Outcome;
  if (!(await import("../project/state.ts")).hasState(context.project)) return {};
  return (await import("./push.ts")).push.run({ text }, context);
}

export const onEvent: HookHandler = async (event, context) => {
  switch (event.kind) {
    case "session-start":
      await context.service?.warm();
      (await import("./shown.ts")).startSession(context, event.forgot);
      return policyOutcome(context);
    case "subagent-start":
      return policyOutcome(context);
    case "prompt":
      return event.typedByPerson ? pushOutcome(event.text, context) : undefined;
    default:
      return undefined;
  }
};
