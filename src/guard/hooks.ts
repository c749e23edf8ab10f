import type { HookHandler } from "../operation/component.ts";
import type { Context } from "../operation/context.ts";
import { effectsOf, surroundingsOf } from "../operation/effects.ts";
import type { Outcome, ToolAction, ToolPlace } from "../operation/events.ts";
import { type Hit, hitsOn } from "./judge.ts";
import type { Subject } from "./rule.ts";

export function subjectOf(action: ToolAction, place: ToolPlace, context: Context): Subject {
  const surroundings = surroundingsOf(place, context.project);
  return {
    ...effectsOf(action, surroundings),
    command: action.kind === "shell" ? action.command : "",
    surroundings,
    project: context.project,
    isAgentsOwn: (path) => (require("./after-edit.ts") as typeof import("./after-edit.ts")).wasCreatedBy(context, path),
  };
}

/** What is written into a secrets file is secret, whatever it looks like, and whether or not that rule is on. */
function loggable(action: ToolAction, hits: Hit[]): string {
  const secret = hits.find(({ rule }) => rule.name === "write-secrets");
  return secret
    ? `(text withheld) ${secret.what}`
    : action.kind === "shell"
      ? action.command
      : Object.values(action).join(" ");
}

/** Nearly every call breaks no rule, and ends before the config, the log or node:fs is loaded. */
async function beforeTool(action: ToolAction, place: ToolPlace, context: Context): Promise<Outcome | undefined> {
  const subject = subjectOf(action, place, context);
  const hits = hitsOn(subject);
  if (hits.length === 0) return undefined;
  try {
    return await outcomeOf(action, subject, hits, context);
  } catch {
    // Something was found, so a fault in weighing it must not let the call through.
    return {
      stop: { decision: "ask", reason: "Rutter's guard found a hazard but failed to weigh it. Run `rutter doctor`." },
    };
  }
}

async function outcomeOf(
  action: ToolAction,
  subject: Subject,
  hits: Hit[],
  context: Context,
): Promise<Outcome | undefined> {
  const verdict = (await import("./verdict.ts")).verdictOn(subject, hits);
  const { decision, shadow, reason, note } = verdict;
  if (decision === "pass") return undefined;
  if (!context.isTrial) (await import("./log.ts")).record(context, loggable(action, hits), verdict);
  if (shadow) return undefined;
  return {
    stop: decision === "deny" || decision === "ask" ? { decision, reason } : undefined,
    context: decision === "deny" ? undefined : note,
  };
}

export const onEvent: HookHandler = async (event, context) => {
  switch (event.kind) {
    case "before-tool":
      return event.action && beforeTool(event.action, event, context);
    case "after-edit":
      return (await import("./after-edit.ts")).afterEdit(event, context);
    case "session-start":
    case "subagent-start":
      return (await import("./after-edit.ts")).openingNote(context);
    default:
      return undefined;
  }
};
