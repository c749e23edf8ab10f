import { AsyncLocalStorage } from "node:async_hooks";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { type Environment, takeEnvironmentFrom } from "../../core/base/environment.ts";
import { version } from "../../core/base/version.ts";
import { isTool, type Operation, type Tier } from "../../core/operation/operation.ts";
import { type ComponentName, loadFeatures } from "../registry/components.ts";
import { listedIn } from "../registry/listed-tools.ts";
import { logAccess } from "./access-log.ts";
import { callTool, describeTool, type Session } from "./tools.ts";

const calls = new AsyncLocalStorage<Environment>();

/** The flag that a tier needs and the session lacks, if any. */
function lackedFor(tier: Tier, { allows }: Session): string | undefined {
  // With no harness to ask first, a tool that opens files outside the project is as grave as one that runs commands.
  if (tier === "execute" || (tier === "reach" && !allows.reach)) return allows.execute ? undefined : "--allow-execute";
  return tier === "read" || allows.write ? undefined : "--allow-write";
}

export async function toolsOf(components: ComponentName[], mode?: string): Promise<Operation[]> {
  return (await loadFeatures(components))
    .flatMap((feature) => feature.operations)
    .filter((tool) => isTool(tool) && tool.mode === mode);
}

/** A role's tools, and those that run checks, were asked for by a flag. */
function listOf(tools: Operation[], session: Session): Operation[] {
  const isListed = session.listsEverydayTools ? listedIn(session.project()) : () => true;
  return tools.filter(
    ({ name, tier, mode }) => !lackedFor(tier, session) && (mode || tier === "execute" || isListed(name)),
  );
}

/** `stopped` cancels its calls, besides the client's own word for that. */
export function serverFor(tools: Operation[], session: Session, stopped: AbortSignal[] = []): Server {
  takeEnvironmentFrom(() => calls.getStore());
  const server = new Server({ name: "rutter", version: version() }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: listOf(tools, session).map(describeTool),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name.slice(0, 80)}.`);
    const startedAt = performance.now();
    const lacked = lackedFor(tool.tier, session);
    const signal = AbortSignal.any([extra.signal, ...stopped]);
    const environment = { variables: process.env, cwd: process.cwd(), parentPid: process.ppid, signal };
    const result = lacked
      ? {
          isError: true,
          content: [
            { type: "text" as const, text: `not_allowed: ${tool.name} needs a server started with ${lacked}.` },
          ],
        }
      : await calls.run(environment, () => callTool(tool, params.arguments ?? {}, params._meta ?? {}, session));
    const outcome = lacked ? "refused" : signal.aborted ? "cancelled" : result.isError ? "error" : "ok";
    logAccess(session, {
      tool: tool.name,
      tier: tool.tier,
      outcome,
      ms: Math.round(performance.now() - startedAt),
    });
    return result;
  });
  return server;
}
