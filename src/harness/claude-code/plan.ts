import { lstatSync, realpathSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../../base/failure.ts";
import { statIfThere } from "../../base/files.ts";
import type { EventKind } from "../../operation/events.ts";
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
import { EDIT_TOOLS, EVENT_NAMES, JUDGED_TOOLS, TOOL_PREFIX } from "./names.ts";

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

function matcherFor(event: EventKind, { judgesTools, serves }: Wiring): string | undefined {
  if (event === "after-edit") return EDIT_TOOLS.join("|");
  if (event !== "before-tool") return undefined;
  return [...(judgesTools ? JUDGED_TOOLS : []), ...(serves ? [`${TOOL_PREFIX}.*`] : [])].join("|");
}

function wireHook(settings: SettingsFile, event: EventKind, wiring: Wiring): void {
  const matcher = matcherFor(event, wiring);
  const args = argsFor(matcher ? "guard" : "hook", wiring.components);
  const installed = ourHooks(settings).filter((hook) => hook.event === event);
  const group = installed.at(-1)?.path.slice(0, -2) ?? [];
  // A matcher that the user's own hook shares is not Rutter's to change.
  const canStay =
    !matcher || settings.get([...group, "matcher"]) === matcher || settings.list([...group, "hooks"]).length === 1;
  const kept = wiring.events.includes(event) && canStay ? installed.pop() : undefined;
  for (const unwanted of installed) removeHook(settings, unwanted);
  if (kept) {
    if (matcher) settings.set([...group, "matcher"], matcher);
    settings.set([...kept.path, "command"], wiring.executable);
    settings.set([...kept.path, "args"], args);
  } else if (wiring.events.includes(event)) {
    const hooks = [{ type: "command", command: wiring.executable, args, timeout: HOOK_TIMEOUT_SECONDS }];
    settings.append(["hooks", EVENT_NAMES[event]], { matcher, hooks });
  }
}

function wireServer(userState: SettingsFile, project: Project, { executable, components, serves }: Wiring): void {
  const path = serverEntry(project);
  if (!serves) {
    if (ourCommand(userState.get(path))) userState.remove(path);
    return;
  }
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
  { executable, serves }: Wiring,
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
  if (serves && server !== undefined && !ourCommand(server)) {
    found.push([`${userState.path} has another MCP server named rutter for this project`, "drop that entry"]);
  }
  return found;
}

export function planInstall(project: Project, wiring: Wiring): Plan {
  const { record, settings, userState } = openFiles(project);
  const inTheWay = obstacles(project, settings, userState, wiring);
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
  for (const event of Object.keys(EVENT_NAMES) as EventKind[]) wireHook(settings, event, wiring);
  wireServer(userState, project, wiring);
  withdrawApprovals(settings, wiring.withdraw);
  for (const rule of wiring.approve.map((tool) => TOOL_PREFIX + tool)) {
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
