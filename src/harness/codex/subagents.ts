import { tomlTable } from "../../core/project/config-writing.ts";
import type { SubagentForm } from "../shipped.ts";

/** Codex gives a server hardly any variables but those named. */
export const VARIABLES =
  "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME HF_HUB_OFFLINE HF_ENDPOINT RUTTER_TRUST".split(" ");

/** A subagent of Codex has no list of tools. One that neither edits nor runs commands gets the read-only sandbox. */
export const subagents: SubagentForm = {
  file: (name) => `agents/${name}.toml`,
  text({ name, description, instructions, abilities = [] }, model, server) {
    const sandbox_mode = abilities.includes("write") || abilities.includes("shell") ? undefined : "read-only";
    const lines = Object.entries({ name, description, model, sandbox_mode }).flatMap(([key, value]) =>
      value ? `${key} = ${JSON.stringify(value)}\n` : [],
    );
    const own = { ...server, env_vars: VARIABLES, required: true, default_tools_approval_mode: "approve" };
    const table = server ? `\n${tomlTable(`mcp_servers.${name}`, own)}` : "";
    return `${lines.join("")}developer_instructions = '''\n${instructions}\n'''\n${table}`;
  },
};
