import type { PluginLayout } from "../plugin-installer.ts";
import { document, skillFile } from "../shipped.ts";
import script from "./extension.js" with { type: "text" };

export const layout: PluginLayout = {
  file: "extensions/rutter.js",
  script,
  events: {
    "session-start": "session_start",
    prompt: "before_agent_start",
    "before-tool": "tool_call",
    "after-edit": "tool_result",
    "after-shell": "tool_result",
    "shell-failed": "tool_result",
    "turn-end": "agent_before_settle",
    "before-compact": "session_before_compact",
    "session-end": "session_shutdown",
  },
  // pi has no subagents, so each is a skill that only the others lead to, and that costs no tokens until then.
  subagents: {
    file: skillFile,
    text: ({ name, description, instructions }) =>
      document({ name, description, "disable-model-invocation": true }, instructions),
    skillNote:
      "There are no subagents here. Where this names one, read ../NAME/SKILL.md beside this skill and do that part yourself, one at a time.",
  },
  notes: ["pi loads a project's extension only once you have trusted the project, and only when started at its root."],
  sample: (probe) => ({ prompt: probe, toolName: "bash", input: { command: probe } }),
};
