import type { HookHandler } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { combined } from "../../core/operation/outcomes.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { loadRules } from "../rules/rulebook.ts";

async function opening(event: EventOf<"session-start" | "subagent-start">, context: Context): Promise<Outcome> {
  const { lookout, book } = await loadRules(context.project);
  return combined([
    (await import("./after-edit.ts")).openingNote(book().levels),
    lookout.hasRules ? await (await import("../rules/opening.ts")).sessionNotes(event, book(), context) : undefined,
  ]);
}

async function afterEdit(event: EventOf<"after-edit">, context: Context): Promise<Outcome | undefined> {
  const { lookout, book } = await loadRules(context.project);
  if (lookout.hasRules) await (await import("../rules/after-call.ts")).afterEdit(event, context);
  return (await import("./after-edit.ts")).afterEdit(event, book().levels, context);
}

async function turnEnd(event: EventOf<"turn-end" | "subagent-end">, launched: Context): Promise<Outcome | undefined> {
  const project = await worktreeAt(launched.project, event.cwd);
  const { lookout, book } = await loadRules(project);
  return lookout.judgesFiles
    ? (await import("../rules/turn-end.ts")).atTurnEnd(event, book(), { ...launched, project })
    : undefined;
}

/** Each event loads its own code. */
export const onEvent: HookHandler = async (event, context) => {
  switch (event.kind) {
    case "before-tool":
      return (await import("./before-tool.ts")).beforeTool(event, context);
    case "after-edit":
      return afterEdit(event, context);
    case "after-shell":
    case "shell-failed":
      return (await import("../rules/after-call.ts")).afterShell(event, context);
    case "session-start":
    case "subagent-start":
      return opening(event, context);
    case "turn-end":
    case "subagent-end":
      return turnEnd(event, context);
    default:
      return undefined;
  }
};
