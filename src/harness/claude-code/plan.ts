import { lstatSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../../base/failure.ts";
import { statIfThere } from "../../base/files.ts";
import type { Project } from "../../project/project.ts";
import type { Plan, Wiring } from "../harness.ts";
import { InstallRecord } from "../install-record.ts";
import { ignoring, notIgnoring, refuseIfCommittable } from "../keep-out-of-git.ts";
import type { SettingsFile } from "../settings-file.ts";
import {
  argsFor,
  isLoneWorktree,
  LOCAL_SETTINGS,
  localSettingsPath,
  type OurHook,
  ourCommand,
  ourHooks,
  serverEntry,
  TITLE,
  userStatePath,
} from "./entries.ts";
import { EVENT_NAMES, TOOL_PREFIX } from "./hooks.ts";

const HOOK_TIMEOUT_SECONDS = 10;
const ALLOWED = ["permissions", "allow"];

function openFiles(project: Project): { record: InstallRecord; settings: SettingsFile; userState: SettingsFile } {
  const record = new InstallRecord(project, "claude-code", TITLE);
  return { record, settings: record.open(localSettingsPath(project)), userState: record.open(userStatePath()) };
}

/** Takes the group with it, unless the user has a hook of their own in there. */
function removeHook(settings: SettingsFile, { path }: OurHook): void {
  settings.remove(settings.list(path.slice(0, -1)).length === 1 ? path.slice(0, -2) : path);
}

const usersRule = (rule: unknown): string => `the user's own ${rule}`;

function withdrawApprovals(settings: SettingsFile, tools: string[]): void {
  for (const [at, rule] of [...settings.list(ALLOWED).entries()].reverse()) {
    const isUsers = Object.hasOwn(settings.original, usersRule(rule));
    if (!isUsers && tools.some((tool) => rule === TOOL_PREFIX + tool)) settings.remove([...ALLOWED, at]);
  }
}

function wireHooks(settings: SettingsFile, { executable, components, events }: Wiring): void {
  for (const event of events) {
    const isToolEvent = event === "before-tool";
    const args = argsFor(isToolEvent ? "guard" : "hook", components);
    const installed = ourHooks(settings).filter((hook) => hook.event === event);
    const kept = installed.pop();
    for (const repeat of installed) removeHook(settings, repeat);
    if (kept) {
      settings.set([...kept.path, "command"], executable);
      settings.set([...kept.path, "args"], args);
    } else {
      const hooks = [{ type: "command", command: executable, args, timeout: HOOK_TIMEOUT_SECONDS }];
      settings.append(["hooks", EVENT_NAMES[event]], isToolEvent ? { matcher: `${TOOL_PREFIX}.*`, hooks } : { hooks });
    }
  }
}

function wireServer(userState: SettingsFile, project: Project, { executable, components }: Wiring): void {
  const path = serverEntry(project);
  // Without alwaysLoad the tools hide behind a search, and the model does not think to use them.
  const entry = { type: "stdio", command: executable, args: argsFor("mcp", components), alwaysLoad: true };
  if (!ourCommand(userState.get(path))) userState.set(path, entry);
  for (const [key, value] of Object.entries(entry)) userState.set([...path, key], value);
}

const linksOnTheWay = (path: string): string[] =>
  [dirname(path), path].filter((step) => lstatSync(step, { throwIfNoEntry: false })?.isSymbolicLink());

/** What only `--force` may override, each with what forcing it does. */
function obstacles(
  project: Project,
  settings: SettingsFile,
  userState: SettingsFile,
  executable: string,
): [string, string][] {
  const server = userState.get(serverEntry(project));
  const programs = [...ourHooks(settings).map(({ command }) => command[0]), ourCommand(server)?.[0]];
  // An install whose binary is gone has nothing left to protect.
  const rivals = [...new Set(programs)].filter(
    (path) => path && statIfThere(path) && realpathSync(path) !== realpathSync(executable),
  );
  const found: [string, string][] = [
    ...linksOnTheWay(settings.path).map((link): [string, string] => [`${link} is a symbolic link`, "write through it"]),
    ...rivals.map((path): [string, string] => [
      `Rutter is already installed here from ${path}`,
      "use this binary instead",
    ]),
  ];
  if (server !== undefined && !ourCommand(server)) {
    found.push([`${userState.path} has another MCP server named rutter for this project`, "drop that entry"]);
  }
  return found;
}

export function planInstall(project: Project, wiring: Wiring): Plan {
  const { record, settings, userState } = openFiles(project);
  const inTheWay = obstacles(project, settings, userState, wiring.executable);
  if (inTheWay.length > 0 && !wiring.force) {
    const lines = inTheWay.map(([problem, effect]) => `${problem}; --force would ${effect}.`);
    throw new Failure("install_refused", `${lines.join("\n")} Nothing was changed.`);
  }
  // Git does not look behind a linked folder.
  if (project.commonDir && !linksOnTheWay(settings.path).includes(dirname(settings.path))) {
    refuseIfCommittable(project.mainRoot, LOCAL_SETTINGS);
  }

  if (ourHooks(settings).length === 0) {
    const existing = settings.list(ALLOWED).filter((rule) => String(rule).startsWith(TOOL_PREFIX));
    for (const rule of existing) settings.original[usersRule(rule)] = "";
  }
  wireHooks(settings, wiring);
  wireServer(userState, project, wiring);
  if (!wiring.approve) withdrawApprovals(settings, wiring.approvable);
  for (const rule of wiring.approve ? wiring.approvable.map((tool) => TOOL_PREFIX + tool) : []) {
    if (!settings.list(ALLOWED).includes(rule)) settings.append(ALLOWED, rule);
  }

  const notes = inTheWay.map(([problem, effect]) => `${problem}: forced to ${effect}.`);
  if (isLoneWorktree(project))
    notes.push("Claude Code shares no hooks between this repository's worktrees, so run `rutter install` in each.");
  return {
    edits: [record.saved(), ignoring(project, LOCAL_SETTINGS), settings.edit(), { ...userState.edit(), mode: 0o600 }],
    notes,
  };
}

export function planUninstall(project: Project, approvable: string[]): Plan {
  const { record, settings, userState } = openFiles(project);
  withdrawApprovals(settings, approvable);
  for (const hook of ourHooks(settings)) removeHook(settings, hook);
  const others = record.paths().filter((path) => path !== settings.path && path.endsWith(LOCAL_SETTINGS));
  if (isLoneWorktree(project) && others.some((path) => ourHooks(record.open(path)).length > 0)) {
    return {
      edits: [{ ...settings.edit(), ownsFolder: true }],
      notes: ["The MCP server stays, for the other worktrees."],
    };
  }
  if (ourCommand(userState.get(serverEntry(project)))) userState.remove(serverEntry(project));
  return {
    edits: [
      userState.edit(),
      { ...settings.edit(), ownsFolder: true },
      ...notIgnoring(project, LOCAL_SETTINGS),
      record.deleted(),
    ],
    notes: [],
  };
}
