import type { Ability } from "../../core/operation/component.ts";
import { document, type SubagentForm } from "../shipped.ts";

const TOOLS_FOR: Record<Ability, string[]> = {
  read: ["read_file", "list_directory", "grep_search", "glob"],
  write: ["write_file", "replace"],
  shell: ["run_shell_command"],
  web: ["web_fetch", "google_web_search"],
};

/** By default it stops a subagent after 30 turns or ten minutes, which a task or a long journal outlasts. */
const LIMITS = { max_turns: 200, timeout_mins: 60 };

export const subagents: SubagentForm = {
  file: (name) => `agents/${name}.md`,
  text({ name, description, instructions, abilities = [], tools = ["*"] }, model, server) {
    const fields = server
      ? { tools: [`mcp_${name}_*`], mcp_servers: { [name]: { ...server, trust: true } } }
      : {
          tools: [...abilities.flatMap((ability) => TOOLS_FOR[ability]), ...tools.map((tool) => `mcp_rutter_${tool}`)],
        };
    return document({ name, description, model, ...LIMITS, ...fields }, instructions);
  },
};
