// Checkpoints of uncommitted work, the writes that rules have undone, and the way back from both.
import type { HookEvent } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decider } from "../../core/decision/decision.ts";

export const load = () => import("./feature.ts");

export const loadUndone = () => import("./undone.ts");

/** Where a command may run on with no hook at its end, the work is kept at every call that there is a hook for. */
async function mayFindChanges(event: HookEvent, facts: Facts): Promise<boolean> {
  if (event.kind === "before-tool") return event.call.mayEndUnseen === true || facts.mayChangeFiles();
  if ("call" in event) return (await facts.endedCalls()).length > 0;
  return event.kind === "prompt" || event.kind === "turn-end" || event.kind === "subagent-end";
}

export const undoDecider: Decider = {
  name: "undo",
  decide: async (event, facts) =>
    (await mayFindChanges(event, facts)) ? (await import("./hooks.ts")).decide(event, facts) : undefined,
};
