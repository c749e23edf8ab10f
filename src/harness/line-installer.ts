// One installer for every harness whose hooks are shell lines in a JSON file.

import { join } from "node:path";
import type { EventKind } from "../core/call/event.ts";
import type { Subagent } from "../core/operation/component.ts";
import { commandLine } from "../core/shell/quoting.ts";
import { wordsOfCommand } from "../core/shell/syntax.ts";
import type { Installed, Installer, Plan, Site, Wiring } from "./harness.ts";
import { InstallRecord } from "./install-record.ts";
import type { JsonPath } from "./json-text.ts";
import type { Layout, Server } from "./layout.ts";
import { ownArgs, roleFor, secondsFor } from "./own-command.ts";
import { folderOf, type Identity, refuseObstacles, wholePlan } from "./own-folder.ts";
import type { SettingsFile } from "./settings-file.ts";
import { type Shipment, shipment, subagentServersOf } from "./shipped.ts";
import { wireWorktrees } from "./worktree-access.ts";

const SERVER = ["mcpServers", "rutter"];

interface Found {
  /** Of the entry that holds it. */
  path: JsonPath;
  event: string;
  command: string[];
}

/** Rutter's hooks in any of the shapes, last first, so that removing one does not move the rest. */
function hooksIn(file: SettingsFile, harness: string): Found[] {
  const visit = (value: unknown, path: JsonPath): Found[] => {
    if (typeof value !== "object" || value === null) return [];
    const { command, action, trigger } = Object(value);
    const line = command ?? Object(action).command;
    if (typeof line !== "string")
      return Object.entries(value).flatMap(([key, child]) =>
        visit(child, [...path, Array.isArray(value) ? Number(key) : key]),
      );
    const words = wordsOfCommand(line) ?? [];
    const isOurs = /^(?:hook|guard)$/.test(words[1] ?? "") && words[2] === "--harness" && words[3] === harness;
    const isAlone = path.length > 3 && file.list(path.slice(0, -1)).length === 1;
    return isOurs
      ? [{ path: isAlone ? path.slice(0, -2) : path, event: String(trigger ?? path[1]), command: words }]
      : [];
  };
  return visit(file.get(["hooks"]), ["hooks"]).reverse();
}

/** An entry as it should now be, with the keys that a person has added to it and the time limit that they gave it. */
function updated(had: unknown, wanted: unknown): unknown {
  if (typeof had !== "object" || had === null || typeof wanted !== "object" || wanted === null) return wanted;
  const old = had as Record<string, unknown>;
  if (Array.isArray(wanted)) return wanted.map((item, at) => updated(old[at], item));
  const fresh = Object.entries(wanted).filter(([key]) => !(key.startsWith("timeout") && key in old));
  return { ...old, ...Object.fromEntries(fresh.map(([key, value]) => [key, updated(old[key], value)])) };
}

export function installerFor(harness: Identity, layout: Layout): Installer {
  const { name, title, usersFolder } = harness;
  const folderAt = (site: Site): string => folderOf(harness, site);
  const filesAt = ({ isUsers }: Site): string[] => [
    layout.hooksFile,
    (isUsers && layout.usersServerFile) || layout.serverFile,
  ];
  const kinds = Object.keys(layout.events) as EventKind[];
  const namesOf = (event: string): string => event.toLowerCase().replace("agentspawn", "sessionstart");

  function open(site: Site, agent?: string) {
    const record = new InstallRecord(site, name, title, layout.allowsComments);
    const usual = filesAt(site).map((file) => join(folderAt(site), file));
    const [hooksPath, serverPath] = agent ? [agent, agent] : (usual as [string, string]);
    // An agent's own file, which an earlier install was given.
    const earlier = record.paths().filter((path) => path.startsWith(`${site.root}/`) && path.endsWith(".json"));
    const paths = [...new Set([hooksPath, serverPath, ...usual, ...earlier])].filter((path) => path.endsWith(".json"));
    return { record, hooksPath, serverPath, files: new Map(paths.map((path) => [path, record.open(path)])) };
  }

  function serverIn(file: SettingsFile, server = "rutter"): string[] | undefined {
    const { command, args } = Object(file.get(["mcpServers", server]));
    return Array.isArray(args) && args[0] === "mcp" && args[2] === name ? [command, ...args] : undefined;
  }

  function inspect(site: Site): Installed {
    const { files, serverPath } = open(site);
    const found = [...files.values()].flatMap((file) => hooksIn(file, name));
    return {
      hooks: kinds.flatMap((event) =>
        found
          .filter((hook) => namesOf(hook.event) === namesOf(layout.events[event] ?? ""))
          .map(({ command }) => ({ event, command })),
      ),
      server: layout.text?.command(serverPath) ?? [...files.values()].map((file) => serverIn(file)).find(Boolean),
      folders: layout.text?.folders(serverPath) ?? (layout.folders && files.get(serverPath)?.list(layout.folders)),
      findings: (found.length > 0 && layout.findings?.(folderAt(site), usersFolder())) || [],
    };
  }

  /** An entry that stays keeps its place, by which Codex remembers its approval. */
  function wireHooks(file: SettingsFile, site: Site, wiring?: Wiring): void {
    const wanted = new Map<string, [JsonPath, unknown]>();
    for (const kind of wiring ? kinds.filter((one) => wiring.events.includes(one)) : []) {
      const command = commandLine([
        (wiring as Wiring).executable,
        ...ownArgs(roleFor(kind), name, (wiring as Wiring).components, site),
      ]);
      const event = layout.events[kind] as string;
      wanted.set(namesOf(event), layout.hook(event, command, secondsFor([kind]), file, wiring as Wiring));
    }
    const had = hooksIn(file, name);
    for (const { path, event } of had) {
      const [list, entry] = wanted.get(namesOf(event)) ?? [];
      if (list && Bun.deepEquals(list, path.slice(0, -1)) && wanted.delete(namesOf(event)))
        file.set(path, updated(file.get(path), entry));
      else file.remove(path);
    }
    const isHooksFile = file.path === join(folderAt(site), layout.hooksFile);
    if (isHooksFile && layout.version && wanted.size > 0 && file.get(["version"]) === undefined) {
      file.set(["version"], layout.version);
      file.original.version = "added";
    }
    for (const [list, entry] of wanted.values()) file.append(list, entry);
    if (had.length > 0 && file.original.version && file.get(["hooks"]) === undefined) file.remove(["version"]);
  }

  function wireServer(file: SettingsFile, { command, approve, withdraw }: Server, isAgents: boolean): void {
    const { path, prefix } = isAgents
      ? { path: ["allowedTools"], prefix: "@rutter/" }
      : (layout.approvals ?? { path: [], prefix: "" });
    const drop = (list: JsonPath, items: string[]): void => {
      for (const [at, item] of [...file.list(list).entries()].reverse())
        if (items.includes(String(item))) file.remove([...list, at]);
    };
    if (!command && !serverIn(file)) return;
    drop(
      path,
      withdraw.map((tool) => prefix + tool),
    );
    if (!command) {
      drop(["tools"], ["@rutter"]);
      file.remove(SERVER);
      return;
    }
    if (!serverIn(file)) file.set(SERVER, { command: command[0], args: command.slice(1) });
    file.set([...SERVER, "command"], command[0]);
    file.set([...SERVER, "args"], command.slice(1));
    for (const rule of path.length > 0 ? approve.map((tool) => prefix + tool) : [])
      if (!file.list(path).includes(rule)) file.append(path, rule);
    // With no list of tools, an agent has its default ones, which one entry would replace.
    if (isAgents && file.get(["tools"]) && !file.list(["tools"]).some((tool) => tool === "*" || tool === "@rutter"))
      file.append(["tools"], "@rutter");
  }

  function wireSubagentServers(file: SettingsFile, { subagentServers }: Server, leaving: Subagent[]): void {
    for (const gone of leaving) if (serverIn(file, gone.name)) file.remove(["mcpServers", gone.name]);
    for (const [server, [command, ...args]] of Object.entries(subagentServers)) {
      file.set(["mcpServers", server, "command"], command);
      file.set(["mcpServers", server, "args"], args);
    }
  }

  function refuse(site: Site, wiring: Wiring, shipped: Shipment, paths: string[], file?: SettingsFile): string[] {
    const { hooks, server } = inspect(site);
    const isTaken = wiring.serves && file?.get(SERVER) && !serverIn(file);
    return refuseObstacles(site, wiring, shipped, {
      paths,
      programs: [...hooks.map(({ command }) => command[0]), server?.[0]],
      problems: isTaken ? [`${file?.path} has another MCP server named rutter`] : [],
    });
  }

  /** An install goes on in the agent's file that it began in. */
  function wiredAgent(site: Site): string | undefined {
    const { files, hooksPath } = open(site);
    return [...files.values()].find((file) => file.path !== hooksPath && hooksIn(file, name).length > 0)?.path;
  }

  function plan(site: Site, asked: Wiring | undefined, withdraw: string[], leaving: Subagent[]): Plan {
    const wiring = asked && { ...asked, agent: asked.agent ?? wiredAgent(site) };
    const { record, files, hooksPath, serverPath } = open(site, wiring?.agent);
    const written = [...new Set([hooksPath, ...(!wiring || wiring.serves ? [serverPath] : [])])];
    const shipped = shipment(name, folderAt(site), layout.subagents, leaving, wiring);
    const forced = wiring ? refuse(site, wiring, shipped, written, files.get(serverPath)) : [];
    const command = wiring?.serves
      ? [wiring.executable, ...ownArgs("mcp", name, wiring.components), ...(layout.serverArgs ?? [])]
      : undefined;
    const subagentServers = wiring && layout.sharesServers ? subagentServersOf(name, wiring, layout.serverArgs) : {};
    const server: Server = {
      command,
      subagentServers,
      approve: wiring?.approve ?? [],
      withdraw,
      worktrees: wiring?.worktrees,
    };
    for (const [path, file] of files) {
      wireHooks(file, site, path === hooksPath ? wiring : undefined);
      const isAgents = !filesAt(site).some((usual) => path.endsWith(usual));
      wireServer(file, path === serverPath ? server : { ...server, command: undefined }, isAgents);
      if (path === serverPath) wireSubagentServers(file, server, leaving);
      if (layout.folders && path === serverPath) wireWorktrees(file, layout.folders, server.worktrees);
    }
    const ofText = layout.text?.edit(serverPath, server, usersFolder());
    const edits = [...[...files.values()].map((file) => file.edit()), ...(ofText?.edits ?? [])];
    const isChanged = edits.some(({ before, after }) => before !== after);
    const notes = wiring ? [...forced, ...(ofText?.notes ?? []), ...(isChanged ? layout.notes(wiring) : [])] : [];
    const whole = wholePlan(site, folderAt(site), { edits, notes }, shipped, wiring && written);
    return { ...whole, edits: wiring ? [record.saved(), ...whole.edits] : [...whole.edits, record.deleted()] };
  }

  return {
    events: kinds,
    inspect,
    planInstall: (site, wiring, leaving = []) => plan(site, wiring, wiring.withdraw, leaving),
    planUninstall: (site, approvable, subagents) => plan(site, undefined, approvable, subagents),
    samplePayload: (event, cwd, probe) => ({
      hook_event_name: layout.events[event],
      session_id: `doctor-${crypto.randomUUID()}`,
      cwd,
      ...layout.sample(event, probe),
    }),
  };
}
