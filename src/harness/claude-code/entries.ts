// Where Claude Code keeps settings, and which entries there are Rutter's.
//
// It reads the main checkout's settings.local.json, and the servers that ~/.claude.json lists for the repository,
// from every worktree and subfolder. It reads .mcp.json from neither a worktree elsewhere nor, uncommitted, a new one.

import { basename, dirname, join } from "node:path";
import * as v from "valibot";
import { statIfThere } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import { homeDir } from "../../core/base/user-dirs.ts";
import type { Project } from "../../core/project/project.ts";
import { commandLine } from "../../core/shell/quoting.ts";
import { wordsOfCommand } from "../../core/shell/syntax.ts";
import type { Site } from "../harness.ts";
import type { JsonPath } from "../json-text.ts";
import { ownArgs } from "../own-command.ts";
import type { SettingsFile } from "../settings-file.ts";
import { EVENT_NAMES } from "./names.ts";

export const FOLDERS = ["permissions", "additionalDirectories"];
export const TITLE = "Claude Code";
export const LOCAL_SETTINGS = ".claude/settings.local.json";

export const localSettingsPath = (site: Site): string =>
  site.isUsers ? join(userDir(), "settings.json") : join(site.mainRoot, LOCAL_SETTINGS);
export const userDir = (): string => process.env.CLAUDE_CONFIG_DIR || join(homeDir(), ".claude");
export const userStatePath = (): string => join(process.env.CLAUDE_CONFIG_DIR || homeDir(), ".claude.json");

/** A worktree with no main checkout above it, as of a bare repository. Its hooks are its own. */
export function isLoneWorktree({ commonDir, gitDir }: Project): boolean {
  return commonDir !== undefined && gitDir !== commonDir && basename(commonDir) !== ".git";
}

export function projectEntry(project: Project): JsonPath {
  const key = (isLoneWorktree(project) && project.commonDir) || project.mainRoot;
  return ["projects", key.normalize("NFC")];
}

export const serverEntry = (site: Site): JsonPath => [
  ...(site.isUsers ? [] : projectEntry(site)),
  "mcpServers",
  "rutter",
];

export const argsFor = (role: string, components: string[], site?: Site): string[] =>
  ownArgs(role, "claude-code", components, site);

// Told by its arguments, since the binary may have any name and place.
const OurCommand = v.object({
  command: v.string(),
  args: v.tupleWithRest(
    [v.picklist(["hook", "guard", "mcp"]), v.literal("--harness"), v.literal("claude-code")],
    v.string(),
  ),
});

export function ourCommand(entry: unknown): string[] | undefined {
  const { command, args } = Object(entry);
  const [, program, ...words] =
    (typeof command === "string" && !args && command.startsWith("exec ") && wordsOfCommand(command)) || [];
  const own = program ? { command: program, args: words } : entry;
  return v.is(OurCommand, own) ? [own.command, ...own.args] : undefined;
}

/**
 * With `args` Claude Code starts no shell. Other agents run these entries too, but give the command alone to a shell.
 * So it is the role's own link where there is one, and a path that needs quotes is a shell line.
 */
export function handlerFor(executable: string, args: string[]): { command: string; args?: string[] } {
  if (commandLine([executable]) !== executable) return { command: `exec ${commandLine([executable, ...args])}` };
  const link = `${dirname(executable)}/rutter-${args[0]}`;
  const leadsThere = statIfThere(link) && realPath(link) === realPath(executable);
  return { command: leadsThere ? link : executable, args };
}

export interface OurHook {
  /** As Claude Code names it. */
  event: string;
  path: JsonPath;
  command: string[];
}

/** Last first, so that removing one does not move the rest. */
export function ourHooks(settings: SettingsFile): OurHook[] {
  const found: OurHook[] = [];
  for (const name of new Set(Object.values(EVENT_NAMES))) {
    for (const group of settings.list(["hooks", name]).keys()) {
      for (const [at, handler] of settings.list(["hooks", name, group, "hooks"]).entries()) {
        const command = ourCommand(handler);
        if (command) found.unshift({ event: name, path: ["hooks", name, group, "hooks", at], command });
      }
    }
  }
  return found;
}
