import { sizeOf } from "../../core/base/stat.ts";
import type { HookHandler } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../core/operation/events.ts";
import { spool } from "../../core/store/spool.ts";
import { mayLockOnPrompt, openClaimPath } from "./lookout.ts";
import { turnPath } from "./places.ts";

async function beforeTool(event: EventOf<"before-tool">, context: Context): Promise<Outcome | undefined> {
  const { action } = event;
  if (action?.kind === "shell") await (await import("./observed-runs.ts")).beforeRun(action.command, event, context);
  return action && openClaimPath(context.project, context.actor)
    ? (await import("./scope-warning.ts")).scopeWarning(action, event, context)
    : undefined;
}

/** Each event loads its own code. */
export const onEvent: HookHandler = async (event, context) => {
  const { project, actor } = context;
  switch (event.kind) {
    case "session-start":
      return (await import("./opening.ts")).atSessionStart(event, context);
    case "prompt":
      return event.typedByPerson && (await mayLockOnPrompt(project, actor))
        ? (await import("./opening.ts")).lockOnPrompt(event.text, context)
        : undefined;
    case "before-tool":
      return beforeTool(event, context);
    case "after-shell":
    case "shell-failed":
      return void (await (await import("./observed-runs.ts")).afterRun(event, context));
    case "turn-end":
      return sizeOf(turnPath(project, actor)) > 0
        ? (await import("./turn-end.ts")).atTurnEnd(event, context)
        : undefined;
    case "session-end":
      spool(project, { kind: "session", actor, facts: { phase: "end" } });
      return void (await import("./ledger/ledger.ts")).ledgerOf(context).catchUp();
    default:
      return undefined;
  }
};
