// One MCP server serves a session and all its subagents, and outlives a cleared session. The hook before each
// call notes who makes it, and the server looks that up by the call's id.
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";
import type { Context } from "./context.ts";

type Caller = Pick<Context, "actor" | "agent" | "model"> & { cwd: string };

export function noteCaller({ resources, actor, agent, model }: Context, callId: string, cwd: string): void {
  resources.use(openMarks).set("", "call", callId, JSON.stringify({ actor, agent, model, cwd }));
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
