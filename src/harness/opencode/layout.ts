import type { Ability } from "../../core/operation/component.ts";
import type { PluginLayout } from "../plugin-installer.ts";
import { document, type SubagentForm } from "../shipped.ts";
import script from "./plugin.js" with { type: "text" };

const PERMISSIONS_FOR: Record<Ability, string[]> = {
  read: ["read", "grep", "glob"],
  write: ["edit"],
  shell: ["bash"],
  web: ["webfetch", "websearch"],
};

const each = (names: string[], rule: string): object => Object.fromEntries(names.map((name) => [name, rule]));

const subagents: SubagentForm = {
  file: (name) => `agents/${name}.md`,
  text({ name, description, instructions, abilities = [], tools, server }, model) {
    const lacked = Object.entries(PERMISSIONS_FOR).flatMap(([one, names]) =>
      abilities.includes(one as Ability) ? [] : names,
    );
    // A role's rules override the person's, so they allow none of opencode's own tools.
    const permission = server
      ? { "*": "deny", [`${name}_*`]: "allow" }
      : {
          ...each([...lacked, ...(tools ? ["rutter_*"] : [])], "deny"),
          ...each(tools?.map((tool) => `rutter_${tool}`) ?? [], "allow"),
        };
    return document({ description, mode: "subagent", model, permission }, instructions);
  },
};

export const layout: PluginLayout = {
  file: "plugins/rutter.js",
  script,
  events: {
    "session-start": "session.start",
    "subagent-start": "session.start",
    prompt: "chat.message",
    "before-tool": "tool.execute.before",
    "after-edit": "tool.execute.after",
    "after-shell": "tool.execute.after",
    "shell-failed": "tool.execute.after",
    "turn-end": "session.idle",
    "subagent-end": "session.idle",
    "before-compact": "experimental.session.compacting",
    "session-end": "dispose",
  },
  subagents,
  notes: [],
  sample: (probe) => ({ prompt: probe, tool: "bash", args: { command: probe } }),
};
