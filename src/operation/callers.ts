// One MCP server serves a session and all its subagents, and outlives a cleared session. The hook before each
// call notes who makes it, and the server looks that up by the call's id.
import { bestEffort } from "../project/log.ts";
import { openMarks } from "../store/marks.ts";
import type { Context } from "./context.ts";

export function noteCaller({ resources, actor }: Context, callId: string): void {
  resources.use(openMarks).add("", "caller", [callId], actor);
}

export function callerOf(
  { project, resources }: Pick<Context, "project" | "resources">,
  callId: string,
): string | undefined {
  return bestEffort(project, "mcp caller", () => resources.use(openMarks).get("", "caller", callId));
}
