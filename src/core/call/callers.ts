// One MCP server serves a session and all its subagents, and outlives a cleared session. The hook before each
// call notes who makes it, and the server looks that up by the call's id.

import type { Decider } from "../decision/decision.ts";
import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";
import { commandOf } from "./event.ts";

type Caller = Pick<Context, "actor" | "agent" | "model"> & { cwd: string };

export function noteCaller({ resources, actor, agent, model }: Context, callId: string, cwd: string): void {
  resources.use(openMarks).set("", "call", callId, { actor, agent, model, cwd });
}

export function callerOf(
  { project, resources }: Pick<Context, "project" | "resources">,
  callId: string,
): Caller | undefined {
  return bestEffort(
    project,
    "mcp caller",
    () => JSON.parse(resources.use(openMarks).get("", "call", callId) ?? "null") ?? undefined,
  );
}

/** Lets Rutter tell who called it, over MCP or from a shell. */
export const callerNotes: Decider = {
  name: "callers",
  decide(event, facts) {
    if (!("call" in event)) return undefined;
    const { context } = facts;
    const { serverId } = event.call;
    if (serverId && event.kind === "before-tool")
      return { settle: () => void noteCaller(context, serverId, event.cwd) };
    const command = commandOf(event.call);
    if (!/rutter["']? +[a-z-]/.test(command) || ("isRunning" in event && event.isRunning)) return undefined;
    return {
      async settle({ stop }) {
        const call =
          event.kind === "before-tool" && stop?.decision !== "deny" ? { command, cwd: event.cwd } : undefined;
        (await import("./shell-callers.ts")).noteShellCall(context, facts.callKey(), call);
        return undefined;
      },
    };
  },
};
