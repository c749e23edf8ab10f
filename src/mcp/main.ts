import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { CallToolRequestSchema, ErrorCode, ListToolsRequestSchema, McpError } from "@modelcontextprotocol/sdk/types.js";
import { flagValue } from "../base/role-flags.ts";
import { version } from "../base/version.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../harness/index.ts";
import { isTool } from "../operation/operation.ts";
import { findProject } from "../project/project.ts";
import { componentsIn, loadFeatures } from "../registry/components.ts";
import { warmService } from "../service/client.ts";
import { callTool, describeTool, type Session } from "./tools.ts";
import { wholeMessages } from "./wire.ts";

export async function main(args: string[]): Promise<void> {
  const harness = harnessNamed(flagValue(args, "harness")) ?? DEFAULT_HARNESS;
  const session: Session = {
    harness,
    actor: harness.ambientActor() ?? `mcp:${crypto.randomUUID()}`,
    // Looked up at each call: the server outlives `git init`, and a store that is moved or restored.
    project: () => findProject(flagValue(args, "project") ?? harness.launchDir() ?? "."),
  };
  const mode = flagValue(args, "mode");
  const features = await loadFeatures(componentsIn(flagValue(args, "components") ?? "memory"));
  const tools = features.flatMap((feature) => feature.operations).filter((tool) => isTool(tool) && tool.mode === mode);

  const server = new Server({ name: "rutter", version: version() }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => {
    // After the list has gone out, so that the first search finds the model loaded.
    Bun.sleep(20)
      .then(session.project)
      .then(warmService)
      .catch(() => {});
    return { tools: tools.map(describeTool) };
  });
  server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name.slice(0, 80)}.`);
    return callTool(tool, params.arguments ?? {}, params._meta ?? {}, session);
  });
  await server.connect(new StdioServerTransport(wholeMessages(process.stdin, process.stdout)));
}
