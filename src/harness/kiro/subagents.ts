import { document, type SubagentForm } from "../shipped.ts";

/** Kiro's tags for its tools are the abilities' own names. */
export const subagents: SubagentForm = {
  file: (name) => `agents/${name}.md`,
  text({ name, description, instructions, abilities = [], tools }, model, server) {
    const fields = server
      ? { tools: [`@${name}`], mcpServers: { [name]: server } }
      : { tools: [...abilities, ...(tools?.map((tool) => `@rutter/${tool}`) ?? ["@rutter"])], includeMcpJson: true };
    return document({ name, description, model, ...fields }, instructions);
  },
};
