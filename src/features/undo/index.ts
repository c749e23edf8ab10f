// Checkpoints of uncommitted work, the writes that rules have undone, and the way back from both.
import type { HookEvent, ToolCall } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decider } from "../../core/decision/decision.ts";

export const load = () => import("./feature.ts");

export const loadUndone = () => import("./undone.ts");

export const unkeptIn: typeof import("./unkept.ts").unkeptIn = (context) => require("./unkept.ts").unkeptIn(context);

/** Another server's tool may do anything. In Codex, so may text that was typed into a shell, which fires no hook. */
const mayHideChanges = ({ mayEndUnseen, serverId, tools }: ToolCall): boolean =>
  mayEndUnseen === true || (serverId === undefined && tools.some((tool) => tool.startsWith("mcp__")));

async function mayFindChanges(event: HookEvent, facts: Facts): Promise<boolean> {
  if (event.kind === "before-tool") return mayHideChanges(event.call) || facts.mayChangeFiles();
  if ("call" in event) return (await facts.endedCalls()).length > 0;
  return event.kind === "prompt" || event.kind === "turn-end" || event.kind === "subagent-end";
}

export const undoDecider: Decider = {
  name: "undo",
  decide: async (event, facts) =>
    (await mayFindChanges(event, facts)) ? (await import("./hooks.ts")).decide(event, facts) : undefined,
};
