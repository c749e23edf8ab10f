import type { SubagentForm } from "../shipped.ts";

/** A subagent has its parent's tools and sandbox. Codex ignores any server or sandbox that its file names. */
export const subagents: SubagentForm = {
  file: (name) => `agents/${name}.toml`,
  text({ name, description, instructions }, model) {
    const lines = Object.entries({ name, description, model }).flatMap(([key, value]) =>
      value ? `${key} = ${JSON.stringify(value)}\n` : [],
    );
    return `${lines.join("")}developer_instructions = '''\n${instructions}\n'''\n`;
  },
};
