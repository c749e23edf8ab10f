import type { Ability } from "../../core/operation/component.ts";
import { document, type SubagentForm } from "../shipped.ts";

/** The aliases that the CLI and VS Code share. */
const TOOLS_FOR: Record<Ability, string[]> = {
  read: ["read", "search"],
  write: ["edit"],
  shell: ["execute"],
  web: ["web"],
};

export const subagents: SubagentForm = {
  file: (name) => `agents/${name}.agent.md`,
  text({ name, description, instructions, abilities = [], tools = ["*"] }, model, server) {
    const fields = server
      ? { tools: [`${name}/*`], "mcp-servers": { [name]: { type: "local", ...server, tools: ["*"] } } }
      : { tools: [...abilities.flatMap((ability) => TOOLS_FOR[ability]), ...tools.map((tool) => `rutter/${tool}`)] };
    return document({ name, description, model, ...fields }, instructions);
  },
};
