import { Tiktoken } from "js-tiktoken/lite";
import ranks from "js-tiktoken/ranks/o200k_base";
import { once } from "../../src/core/base/once.ts";

const encoder = once(() => new Tiktoken(ranks));
export const tokensIn = (text) => encoder().encode(text, "all").length;

/** What a session pays before its first prompt: the noun's tools and, for memory or for all, the opening text. */
export async function standingTokens(box, noun = "memory") {
  const args = noun === "all" ? ["--components", "all"] : [];
  await using mcp = await box.mcp({ args });
  const { tools } = await mcp.client.listTools();
  const { context } = await box.hook({ hook_event_name: "SessionStart", source: "startup" }, { args });
  const definitions = tools
    .filter(({ name }) => noun === "all" || name.startsWith(noun))
    .map(({ name, description, inputSchema }) => ({
      name: `mcp__rutter__${name}`,
      description,
      input_schema: inputSchema,
    }));
  return tokensIn(JSON.stringify(definitions) + (["memory", "all"].includes(noun) ? context : ""));
}
