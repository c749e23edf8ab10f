import type { Layout } from "../layout.ts";
import { SettingsFile } from "../settings-file.ts";
import { subagents } from "./subagents.ts";

export const layout: Layout = {
  allowsComments: true,
  // Not PreCompress, which fires before every request.
  events: {
    "session-start": "SessionStart",
    prompt: "BeforeAgent",
    "before-tool": "BeforeTool",
    "after-edit": "AfterTool",
    "after-shell": "AfterTool",
    "shell-failed": "AfterTool",
    "turn-end": "AfterAgent",
    "session-end": "SessionEnd",
  },
  hooksFile: "settings.json",
  hook: (event, command, seconds) => [
    ["hooks", event],
    { hooks: [{ name: `rutter-${event}`, type: "command", command, timeout: seconds * 1000 }] },
  ],
  serverFile: "settings.json",
  approvals: { path: ["tools", "allowed"], prefix: "mcp_rutter_" },
  folders: ["context", "includeDirectories"],
  findings(folder, usersFolder) {
    const layers = [folder, usersFolder].map((one) => new SettingsFile(`${one}/settings.json`, "Gemini CLI", {}, true));
    const isOff =
      layers.map((file) => file.get(["hooksConfig", "enabled"])).find((value) => value !== undefined) === false;
    const isDisabled = layers.some((file) =>
      file.list(["hooksConfig", "disabled"]).some((name) => String(name).startsWith("rutter-")),
    );
    return isOff || isDisabled
      ? [
          {
            level: "fail",
            problem: "hooksConfig in Gemini CLI's settings switches Rutter's hooks off.",
            fix: "Remove that setting.",
          },
        ]
      : [];
  },
  subagents,
  notes: () => [
    "Gemini CLI runs a project's hooks only once you have trusted its folder, and asks before it enables a project's subagents.",
  ],
  sample: (_event, probe) => ({ prompt: probe, tool_name: "run_shell_command", tool_input: { command: probe } }),
};
