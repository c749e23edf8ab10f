import { Tiktoken } from "js-tiktoken/lite";
import ranks from "js-tiktoken/ranks/o200k_base";

/** What a session pays before its first prompt: each tool's name, description and schema, and the policy. */
export async function standingTokens(box) {
  await using mcp = await box.mcp();
  const { tools } = await mcp.client.listTools();
  const { context } = await box.hook({ hook_event_name: "SessionStart", source: "startup" });
  const definitions = tools.map(({ name, description, inputSchema }) => ({
    name: `mcp__rutter__${name}`,
    description,
    input_schema: inputSchema,
  }));
  return new Tiktoken(ranks).encode(JSON.stringify(definitions) + context).length;
}
