import { Tiktoken } from "js-tiktoken/lite";
import ranks from "js-tiktoken/ranks/o200k_base";

/** What a session pays before its first prompt: the noun's tools and, for memory, the policy. */
export async function standingTokens(box, noun = "memory") {
  await using mcp = await box.mcp();
  const { tools } = await mcp.client.listTools();
  const { context } = await box.hook({ hook_event_name: "SessionStart", source: "startup" });
  const definitions = tools
    .filter(({ name }) => name.startsWith(noun))
    .map(({ name, description, inputSchema }) => ({
      name: `mcp__rutter__${name}`,
      description,
      input_schema: inputSchema,
    }));
  return new Tiktoken(ranks).encode(JSON.stringify(definitions) + (noun === "memory" ? context : "")).length;
}
