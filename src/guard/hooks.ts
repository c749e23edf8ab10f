import type { HookHandler } from "../operation/component.ts";
import type { Context } from "../operation/context.ts";
import type { Outcome, ToolAction, ToolPlace } from "../operation/events.ts";
import { hitsOn } from "./judge.ts";
import type { Subject } from "./rule.ts";
import { effectsOf, surroundingsOf } from "./subject.ts";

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

/** Nearly every call breaks no rule, and ends before the config, the log or node:fs is loaded. */
async function beforeTool(action: ToolAction, place: ToolPlace, context: Context): Promise<Outcome | undefined> {
  const subject = subjectOf(action, place, context);
  const hits = hitsOn(subject);
  if (hits.length === 0) return undefined;
  const verdict = (await import("./verdict.ts")).verdictOn(subject, hits);
  const { decision, shadow, reason, note } = verdict;
  if (decision === "pass") return undefined;
  if (!context.isTrial)
    (await import("./log.ts")).record(context, subject.command || Object.values(action).join(" "), verdict);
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
