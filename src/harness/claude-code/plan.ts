import { dirname, relative } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import type { EventKind, ToolKind } from "../../core/call/event.ts";
import type { Subagent } from "../../core/operation/component.ts";
import type { Plan, Site, Wiring } from "../harness.ts";
import { InstallRecord } from "../install-record.ts";
import { ignoring, notIgnoring, refuseIfCommittable } from "../keep-out-of-git.ts";
import { linksOnTheWay, rivalsAmong } from "../obstacles.ts";
import { secondsFor } from "../own-command.ts";
import { TOOL_PREFIX } from "../payload.ts";
import type { SettingsFile } from "../settings-file.ts";
import { wireWorktrees } from "../worktree-access.ts";
import {
  argsFor,
  FOLDERS,
  handlerFor,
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
import { EVENT_NAMES, TOOLS } from "./names.ts";
import { approvalsOf, isApprovalOf, shipmentFor } from "./subagents.ts";

const ALLOWED = ["permissions", "allow"];

const inProject = ({ isUsers, mainRoot }: Site, shipped: string[]): string[] =>
  isUsers ? [] : [LOCAL_SETTINGS, ...shipped.map((path) => relative(mainRoot, path))];

function openFiles(project: Site): { record: InstallRecord; settings: SettingsFile; userState: SettingsFile } {
  const record = new InstallRecord(project, "claude-code", TITLE);
  return { record, settings: record.open(localSettingsPath(project)), userState: record.open(userStatePath()) };
}

/** Takes the group with it, unless the user has a hook of their own in there. */
function removeHook(settings: SettingsFile, { path }: OurHook): void {
  settings.remove(settings.list(path.slice(0, -1)).length === 1 ? path.slice(0, -2) : path);
}

const usersRule = (rule: unknown): string => `the user's own ${rule}`;

const rulesFor = (tools: string[]): string[] => tools.map((tool) => TOOL_PREFIX + tool);

function withdrawApprovals(settings: SettingsFile, tools: string[], subagents: Subagent[], kept: string[] = []): void {
  for (const [at, rule] of [...settings.list(ALLOWED).map(String).entries()].reverse()) {
    const isOurs = rulesFor(tools).includes(rule) || subagents.some((subagent) => isApprovalOf(subagent, rule));
    if (isOurs && !kept.includes(rule) && !Object.hasOwn(settings.original, usersRule(rule)))
      settings.remove([...ALLOWED, at]);
  }
}

function toolsOf(event: EventKind, { tools, serves }: Wiring): string[] {
  if (event === "after-edit") return TOOLS.write;
  if (event === "after-shell" || event === "shell-failed") return ["Bash"];
  if (event !== "before-tool") return [];
  if (tools.includes("other")) return TOOLS.other;
  const kinds = (Object.keys(TOOLS) as ToolKind[]).filter((kind) => tools.includes(kind));
  return [...kinds.flatMap((kind) => TOOLS[kind]), ...(serves ? [`${TOOL_PREFIX}.*`] : [])];
}

function wireHook(settings: SettingsFile, name: string, wiring: Wiring, site: Site): void {
  const events = (Object.keys(EVENT_NAMES) as EventKind[]).filter(
    (event) => EVENT_NAMES[event] === name && wiring.events.includes(event),
  );
  const matcher = events.flatMap((event) => toolsOf(event, wiring)).join("|") || undefined;
  const handler = handlerFor(wiring.executable, argsFor(matcher ? "guard" : "hook", wiring.components, site));
  const installed = ourHooks(settings).filter((hook) => hook.event === name);
  const group = installed.at(-1)?.path.slice(0, -2) ?? [];
  // A matcher that the user's own hook shares is not Rutter's to change.
  const canStay =
    !matcher || settings.get([...group, "matcher"]) === matcher || settings.list([...group, "hooks"]).length === 1;
  const kept = events.length > 0 && canStay ? installed.pop() : undefined;
  for (const unwanted of installed) removeHook(settings, unwanted);
  if (kept) {
    if (matcher) settings.set([...group, "matcher"], matcher);
    settings.set([...kept.path, "command"], handler.command);
    if (handler.args) settings.set([...kept.path, "args"], handler.args);
    else if (settings.get([...kept.path, "args"])) settings.remove([...kept.path, "args"]);
  } else if (events.length > 0) {
    const hooks = [{ type: "command", ...handler, timeout: secondsFor(events) }];
    settings.append(["hooks", name], { matcher, hooks });
  }
}

function wireServer(userState: SettingsFile, project: Site, { executable, components, serves }: Wiring): void {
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

/** What only `--force` may override, each with what forcing it does. */
function obstacles(
  project: Site,
  settings: SettingsFile,
  userState: SettingsFile,
  { executable, serves }: Wiring,
): [string, string][] {
  const server = userState.get(serverEntry(project));
  const programs = [...ourHooks(settings).map(({ command }) => command[0]), ourCommand(server)?.[0]];
  const rivals = rivalsAmong(programs, executable);
  const found: [string, string][] = [
    ...(project.isUsers ? [] : linksOnTheWay(settings.path)).map((link): [string, string] => [
      `${link} is a symbolic link`,
      "write through it",
    ]),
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

export function planInstall(project: Site, wiring: Wiring, leaving: Subagent[] = []): Plan {
  const { record, settings, userState } = openFiles(project);
  const inTheWay = obstacles(project, settings, userState, wiring);
  if (inTheWay.length > 0 && !wiring.force) {
    const lines = inTheWay.map(([problem, effect]) => `${problem}; --force would ${effect}.`);
    throw new Failure("install_refused", `${lines.join("\n")} Nothing was changed.`);
  }
  const shipped = shipmentFor(project, leaving, wiring);
  // Git does not look behind a linked folder.
  if (project.commonDir && !linksOnTheWay(settings.path).includes(dirname(settings.path))) {
    for (const file of inProject(project, shipped.agents)) {
      refuseIfCommittable(project, project.mainRoot, file);
    }
  }

  if (ourHooks(settings).length === 0) {
    const existing = settings.list(ALLOWED).filter((rule) => String(rule).startsWith(TOOL_PREFIX));
    for (const rule of existing) settings.original[usersRule(rule)] = "";
  }
  for (const name of new Set(Object.values(EVENT_NAMES))) wireHook(settings, name, wiring, project);
  wireServer(userState, project, wiring);
  const ofSubagents = wiring.subagents.flatMap(approvalsOf);
  withdrawApprovals(settings, wiring.withdraw, [...leaving, ...wiring.subagents], ofSubagents);
  // A subagent in the background has nobody to ask, and its tools accept only what it is served.
  for (const rule of [...rulesFor(wiring.approve), ...ofSubagents]) {
    if (!settings.list(ALLOWED).includes(rule)) settings.append(ALLOWED, rule);
  }

  wireWorktrees(settings, FOLDERS, wiring.worktrees);

  const notes = inTheWay.map(([problem, effect]) => `${problem}: forced to ${effect}.`);
  notes.push(...shipped.notes);
  if (isLoneWorktree(project))
    notes.push("Claude Code shares no hooks between this repository's worktrees, so run `rutter install` in each.");
  return {
    edits: [
      record.saved(),
      ...(project.isUsers ? [] : [ignoring(project, project.mainRoot, inProject(project, shipped.paths))]),
      ...shipped.edits,
      settings.edit(),
      { ...userState.edit(), mode: 0o600 },
    ],
    notes,
    kept: shipped.kept,
  };
}

export function planUninstall(project: Site, approvable: string[], subagents: Subagent[]): Plan {
  const { record, settings, userState } = openFiles(project);
  wireWorktrees(settings, FOLDERS, undefined);
  withdrawApprovals(settings, approvable, subagents);
  const { edits: shipped, kept, paths } = shipmentFor(project, subagents);
  for (const hook of ourHooks(settings)) removeHook(settings, hook);
  const others = record.paths().filter((path) => path !== settings.path && path.endsWith(LOCAL_SETTINGS));
  if (isLoneWorktree(project) && others.some((path) => ourHooks(record.open(path)).length > 0)) {
    return {
      edits: [...shipped, { ...settings.edit(), ownsFolders: 1 }],
      notes: ["The MCP server stays, for the other worktrees."],
      kept,
    };
  }
  if (ourCommand(userState.get(serverEntry(project)))) userState.remove(serverEntry(project));
  const edits = [userState.edit(), ...shipped, { ...settings.edit(), ownsFolders: 1 }];
  const ignored = notIgnoring(project, inProject(project, paths), edits);
  return { edits: [...edits, ...ignored.edits, record.deleted()], notes: [], kept: [...kept, ...ignored.kept] };
}
