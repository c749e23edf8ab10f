// One installer for every harness whose hooks are shell lines in a JSON file.

import { dirname, join, relative } from "node:path";
import { Failure } from "../core/base/failure.ts";
import type { EventKind } from "../core/call/event.ts";
import { commandLine } from "../core/shell/quoting.ts";
import { wordsOfCommand } from "../core/shell/syntax.ts";
import type { FileEdit } from "./file-edit.ts";
import type { Harness, Installed, Installer, Plan, Site, Wiring } from "./harness.ts";
import { InstallRecord } from "./install-record.ts";
import type { JsonPath } from "./json-text.ts";
import { ignoring, notIgnoring, refuseIfCommittable } from "./keep-out-of-git.ts";
import type { Layout, Server } from "./layout.ts";
import { linksOnTheWay, rivalsAmong } from "./obstacles.ts";
import { ownArgs, secondsFor } from "./own-command.ts";
import type { SettingsFile } from "./settings-file.ts";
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

export function installerFor(
  { name, title, folder, usersFolder }: Pick<Harness, "name" | "title" | "folder" | "usersFolder">,
  layout: Layout,
): Installer {
  const folderAt = ({ root, isUsers }: Site): string => (isUsers ? usersFolder() : join(root, folder));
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

  function serverIn(file: SettingsFile): string[] | undefined {
    const { command, args } = Object(file.get(SERVER));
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
      server: layout.text?.command(serverPath) ?? [...files.values()].map(serverIn).find(Boolean),
      folders: layout.text?.folders(serverPath) ?? (layout.folders && files.get(serverPath)?.list(layout.folders)),
      findings: (found.length > 0 && layout.findings?.(folderAt(site), usersFolder())) || [],
    };
  }

  /** An entry that stays keeps its place, by which Codex remembers its approval. */
  function wireHooks(file: SettingsFile, site: Site, wiring?: Wiring): void {
    const wanted = new Map<string, [JsonPath, unknown]>();
    for (const kind of wiring ? kinds.filter((one) => wiring.events.includes(one)) : []) {
      const role = /tool|after|failed/.test(kind) ? "guard" : "hook";
      const command = commandLine([
        (wiring as Wiring).executable,
        ...ownArgs(role, name, (wiring as Wiring).components, site),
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

  function refuseObstacles(site: Site, wiring: Wiring, paths: string[], server: SettingsFile | undefined): string[] {
    const { hooks, server: command } = inspect(site);
    const rivals = rivalsAmong([...hooks.map((hook) => hook.command[0]), command?.[0]], wiring.executable);
    const links = site.isUsers ? [] : [...new Set(paths.flatMap(linksOnTheWay))];
    const obstacles = [
      ...links.map((link) => `${link} is a symbolic link`),
      ...rivals.map((path) => `Rutter is already installed here from ${path}`),
      ...(wiring.serves && server?.get(SERVER) && !serverIn(server)
        ? [`${server.path} has another MCP server named rutter`]
        : []),
    ];
    if (obstacles.length === 0 || wiring.force) return obstacles.map((problem) => `${problem}: forced.`);
    throw new Failure("install_refused", `${obstacles.join(".\n")}. --force would go ahead. Nothing was changed.`);
  }

  /** An install goes on in the agent's file that it began in. */
  function wiredAgent(site: Site): string | undefined {
    const { files, hooksPath } = open(site);
    return [...files.values()].find((file) => file.path !== hooksPath && hooksIn(file, name).length > 0)?.path;
  }

  function plan(site: Site, asked: Wiring | undefined, withdraw: string[]): Plan {
    const wiring = asked && { ...asked, agent: asked.agent ?? wiredAgent(site) };
    const { record, files, hooksPath, serverPath } = open(site, wiring?.agent);
    const written = [...new Set([hooksPath, ...(!wiring || wiring.serves ? [serverPath] : [])])];
    const own = (paths: string[]): string[] =>
      site.isUsers ? [] : paths.map((path) => relative(site.root, path)).filter((path) => !path.startsWith(".."));
    const forced = wiring ? refuseObstacles(site, wiring, written, files.get(serverPath)) : [];
    if (wiring && site.commonDir && forced.every((note) => !note.includes("symbolic link")))
      for (const file of own(written)) refuseIfCommittable(site, site.root, file);
    const command = wiring?.serves
      ? [wiring.executable, ...ownArgs("mcp", name, wiring.components), ...(layout.serverArgs ?? [])]
      : undefined;
    const server: Server = { command, approve: wiring?.approve ?? [], withdraw, worktrees: wiring?.worktrees };
    for (const [path, file] of files) {
      wireHooks(file, site, path === hooksPath ? wiring : undefined);
      const isAgents = !filesAt(site).some((usual) => path.endsWith(usual));
      wireServer(file, path === serverPath ? server : { ...server, command: undefined }, isAgents);
      if (layout.folders && path === serverPath) wireWorktrees(file, layout.folders, server.worktrees);
    }
    const ofText = layout.text?.edit(serverPath, server, usersFolder());
    const edits: FileEdit[] = [...[...files.values()].map((file) => file.edit()), ...(ofText?.edits ?? [])].map(
      (edit) => ({ ...edit, ownsFolders: relative(dirname(folderAt(site)), edit.path).split("/").length - 1 }),
    );
    if (!wiring) {
      const ignored = notIgnoring(site, own(edits.map(({ path }) => path)), edits);
      return { edits: [...edits, ...ignored.edits, record.deleted()], notes: [], kept: ignored.kept };
    }
    return {
      edits: [record.saved(), ...(own(written).length > 0 ? [ignoring(site, site.root, own(written))] : []), ...edits],
      notes: [
        ...forced,
        ...(ofText?.notes ?? []),
        ...(edits.some(({ before, after }) => before !== after) ? layout.notes(wiring) : []),
      ],
    };
  }

  return {
    events: kinds,
    inspect,
    planInstall: (site, wiring) => plan(site, wiring, wiring.withdraw),
    planUninstall: (site, approvable) => plan(site, undefined, approvable),
    samplePayload: (event, cwd, probe) => ({
      hook_event_name: layout.events[event],
      session_id: `doctor-${crypto.randomUUID()}`,
      cwd,
      ...layout.sample(event, probe),
    }),
  };
}
