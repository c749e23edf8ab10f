import { dirname } from "node:path";
import { statIfThere } from "../../core/base/files.ts";
import { EVENT_NAMES } from "../claude-code/names.ts";
import type { Finding } from "../harness.ts";
import type { Layout } from "../layout.ts";
import { SettingsFile } from "../settings-file.ts";
import { subagents } from "./subagents.ts";

const HOOKS_FILE = "hooks/rutter.json";

const settingAt = (path: string, ...key: string[]): unknown => new SettingsFile(path, "Copilot", {}, true).get(key);

function findings(folder: string, usersFolder: string): Finding[] {
  const inProject =
    folder === usersFolder ? [] : ["local.json", "json"].map((end) => `${folder}/copilot/settings.${end}`);
  const deciding = [...inProject, `${usersFolder}/settings.json`].find(
    (path) => settingAt(path, "disableAllHooks") !== undefined,
  );
  const found = [`${folder}/${HOOKS_FILE}`, deciding].flatMap((path): Finding[] =>
    path && settingAt(path, "disableAllHooks") === true
      ? [{ level: "fail", problem: `${path} sets disableAllHooks.`, fix: "Remove that setting." }]
      : [],
  );
  const serves = (path: string): boolean => settingAt(path, "mcpServers", "rutter") !== undefined;
  const rival = `${dirname(folder)}/.mcp.json`;
  if (statIfThere(rival) && serves(`${folder}/mcp.json`) && ![rival, `${usersFolder}/mcp-config.json`].some(serves))
    found.push({
      level: "fail",
      problem: `Copilot reads ${rival} in place of ${folder}/mcp.json, so it lacks Rutter's tools.`,
      fix: "Run `rutter install --harness copilot --user`, with the same components.",
    });
  return found;
}

export const layout: Layout = {
  allowsComments: true,
  // Spelled so, the events are the ones that VS Code knows too. A command that fails is a call that succeeded.
  events: { ...EVENT_NAMES, "shell-failed": "PostToolUse" },
  hooksFile: HOOKS_FILE,
  version: 1,
  hook: (event, command, timeout) => [["hooks", event], { type: "command", command, timeout }],
  serverFile: "mcp.json",
  usersServerFile: "mcp-config.json",
  findings,
  subagents,
  notes: ({ serves, worktrees }) => [
    "Copilot runs a project's hooks only once you have trusted its folder.",
    ...(serves
      ? [
          "It asks before it first uses Rutter's tools, unless you start it with `--allow-tool rutter`. For the tools in VS Code, run `rutter mcp config vscode`.",
        ]
      : []),
    ...(worktrees
      ? [`For Copilot to edit in tasks' worktrees unasked, start it with \`--add-dir ${worktrees}\`.`]
      : []),
  ],
  sample: (_event, probe) => ({ prompt: probe, tool_name: "Bash", tool_input: { command: probe } }),
};
