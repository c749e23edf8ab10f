import type { HookHandler } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { mayMoveFiles } from "./triggers.ts";

const RENAME_BUDGET_MS = 300;

async function afterShell(event: EventOf<"after-shell">, context: Context): Promise<Outcome | undefined> {
  if (mayMoveFiles(event.command)) {
    const [{ Shelf }, { Drifts }] = await Promise.all([import("./shelf.ts"), import("./anchors/drift.ts")]);
    new Drifts(new Shelf(context)).followRenames(RENAME_BUDGET_MS);
  }
  return (await import("./moments/capture.ts")).askForLesson(event, context);
}

async function beforeTool(event: EventOf<"before-tool">, context: Context): Promise<Outcome | undefined> {
  const { action } = event;
  if (!action || action.kind === "unreadable") return undefined;
  if (action.kind !== "delegate") return (await import("./moments/touch.ts")).onTouch(action, event, context);
  return (await import("./moments/push.ts")).prepareForSubagent(action.task, action.agentType, event, context);
}

/** Each event loads its own code, since this module is loaded before tool calls too. */
export const onEvent: HookHandler = async (event, context) => {
  switch (event.kind) {
    case "session-start":
    case "subagent-start":
      return (await import("./moments/opening.ts")).opening(event, context);
    case "prompt":
      if (!event.typedByPerson) return undefined;
      (await import("./moments/activity.ts")).noteRequest(event.text, context);
      return (await import("./moments/push.ts")).push(event.text, context);
    case "before-tool":
      return beforeTool(event, context);
    case "after-edit":
      return (await import("./moments/activity.ts")).noteEdit(event, context);
    case "after-shell":
      return afterShell(event, context);
    case "shell-failed":
      return (await import("./moments/failure.ts")).recallOnFailure(event, context);
    case "before-compact":
    case "session-end":
      return (await import("./moments/handoff.ts")).saveHandoff(context);
  }
};
