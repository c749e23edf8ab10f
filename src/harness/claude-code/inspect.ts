import { join } from "node:path";
import { messageOf } from "../../core/base/failure.ts";
import type { EventKind } from "../../core/call/event.ts";
import type { Project } from "../../core/project/project.ts";
import type { Finding, Installed } from "../harness.ts";
import { SettingsFile } from "../settings-file.ts";
import { auditAgents } from "./agent-audit.ts";
import type { OurHook } from "./entries.ts";
import {
  FOLDERS,
  handlerFor,
  localSettingsPath,
  ourCommand,
  ourHooks,
  projectEntry,
  serverEntry,
  TITLE,
  userDir,
  userStatePath,
} from "./entries.ts";
import { EVENT_NAMES } from "./names.ts";

/** The most specific layer that sets the switch decides. */
function hooksSwitchedOff(project: Project): Finding[] {
  const findings: Finding[] = [];
  for (const path of [
    localSettingsPath(project),
    join(project.root, ".claude/settings.json"),
    join(userDir(), "settings.json"),
  ]) {
    try {
      const isOff = new SettingsFile(path, TITLE).get(["disableAllHooks"]);
      if (isOff === true)
        findings.push({ level: "fail", problem: `${path} sets disableAllHooks.`, fix: "Remove that setting." });
      if (isOff !== undefined) break;
    } catch (error) {
      findings.push({ level: "warn", problem: messageOf(error), fix: "Rutter's own entries are not in that file." });
    }
  }
  return findings;
}

export function inspect(project: Project): Installed {
  const settings = new SettingsFile(localSettingsPath(project), TITLE);
  const installed = ourHooks(settings);
  const hooks = (Object.keys(EVENT_NAMES) as EventKind[]).flatMap((event) =>
    installed.filter((hook) => hook.event === EVENT_NAMES[event]).map(({ command }) => ({ event, command })),
  );
  const userState = new SettingsFile(userStatePath(), TITLE);
  const server = ourCommand(userState.get(serverEntry(project)));
  const findings = [...hooksSwitchedOff(project), ...auditAgents(project)];
  const isEarlierForm = ({ path, command: [program = "", ...args] }: OurHook): boolean =>
    settings.get([...path, "command"]) !== handlerFor(program, args).command;
  if (installed.some(isEarlierForm)) {
    findings.push({
      level: "warn",
      problem: "Its hook entries rely on arguments that Cursor, which runs them too, leaves out.",
      fix: "Run `rutter doctor --fix`.",
    });
  }
  if (server && userState.get([...serverEntry(project), "alwaysLoad"]) !== true) {
    findings.push({
      level: "fail",
      problem: "The MCP server lacks alwaysLoad, so its tools are hidden.",
      fix: "Run `rutter install`.",
    });
  }
  if (userState.list([...projectEntry(project), "disabledMcpServers"]).includes("rutter")) {
    findings.push({
      level: "fail",
      problem: "The MCP server is disabled.",
      fix: "Enable it with /mcp in Claude Code.",
    });
  }
  return { hooks, server, folders: settings.list(FOLDERS), findings };
}

export function samplePayload(event: EventKind, cwd: string, probe: string): unknown {
  const fields = {
    "session-start": { source: "startup" },
    "subagent-start": { agent_id: "doctor", agent_type: "general-purpose" },
    prompt: { prompt: probe },
    "before-tool": { tool_name: "Bash", tool_input: { command: probe } },
    "after-edit": { tool_name: "Edit", tool_input: { file_path: probe } },
    "after-shell": { tool_name: "Bash", tool_input: { command: probe }, tool_response: {} },
    "shell-failed": {
      tool_name: "Bash",
      tool_input: { command: probe.split("\n", 1)[0] },
      error: probe.replace(/.*/, "Exit code 1"),
    },
    "turn-end": { stop_hook_active: false },
    "subagent-end": { agent_id: "doctor", agent_type: "general-purpose", stop_hook_active: false },
    "before-compact": { trigger: "auto" },
    "session-end": { reason: "other" },
  };
  return { hook_event_name: EVENT_NAMES[event], session_id: `doctor-${crypto.randomUUID()}`, cwd, ...fields[event] };
}
