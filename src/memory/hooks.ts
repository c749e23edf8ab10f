import type { HookHandler } from "../operation/component.ts";
import type { Outcome } from "../operation/events.ts";
import { frame } from "../operation/frame.ts";
import type { Project } from "../project/project.ts";

async function policyOutcome(project: Project): Promise<Outcome> {
  return { context: frame("policy", (await import("./policy.ts")).writePolicy(project).text) };
}

/** Each event loads its own code, since this module is loaded before tool calls too. */
export const onEvent: HookHandler = async (event, context) => {
  switch (event.kind) {
    case "session-start":
      (await import("./shown.ts")).startSession(context, event.forgot);
      return policyOutcome(context.project);
    case "subagent-start":
      return policyOutcome(context.project);
    case "prompt":
      return event.typedByPerson ? (await import("./push.ts")).push(event.text, context) : undefined;
    default:
      return undefined;
  }
};
