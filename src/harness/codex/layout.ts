import { Failure } from "../../core/base/failure.ts";
import { tomlTable } from "../../core/project/config-writing.ts";
import { parseToml } from "../../core/project/toml.ts";
import { EVENT_NAMES } from "../claude-code/names.ts";
import { readExactly } from "../file-edit.ts";
import type { Finding, Plan } from "../harness.ts";
import type { Layout, Server } from "../layout.ts";
import type { Fields } from "../payload.ts";
import { isOutOfUse, isWorktreesFolder } from "../worktree-access.ts";
import { subagents } from "./subagents.ts";

const HEADING = "# Written by `rutter install`, which replaces it.";
/** A table goes up to its last setting and no further, since Codex appends its own tables to this file. */
const OWN_TABLES =
  /(?:(?:^|\r?\n)# Written by `rutter install`.*\r?\n|(?<=\n))(?:\[mcp_servers\.rutter(?:-consolidator)?[.\]]|\[sandbox_workspace_write\] # For Rutter).*\r?\n(?:[\w"-]+ *=.*(?:\r?\n|$))*/g;

/** Codex gives a server hardly any variables but those named. */
const VARIABLES =
  "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_DATA_HOME XDG_STATE_HOME HF_HUB_OFFLINE HF_ENDPOINT RUTTER_TRUST".split(" ");

const settingsIn = (path: string, text = readExactly(path) ?? ""): Fields =>
  parseToml({ path, text: text.replace(/^\ufeff/, "") });

const serverIn = (settings: Fields): Fields | undefined => Object(settings.mcp_servers).rutter;

const rootsIn = ({ sandbox_workspace_write: table }: Fields): unknown[] => [Object(table).writable_roots ?? []].flat();

/** A project's list replaces the user's, so it repeats that. A table that a person wrote stays theirs. */
function sandboxFor(
  worktrees: string,
  path: string,
  rest: string,
  usersFolder: string,
): { table?: string; note?: string } {
  const theirs = settingsIn(path, rest);
  if (theirs.sandbox_workspace_write) {
    const note = `For Codex to edit in tasks' worktrees, add ${JSON.stringify(worktrees)} to writable_roots in ${path}.`;
    return rootsIn(theirs).includes(worktrees) ? {} : { note };
  }
  const all = settingsIn(path);
  const kept = rootsIn(all.sandbox_workspace_write ? all : settingsIn(`${usersFolder}/config.toml`));
  const writable_roots = [...new Set([...kept.filter((root) => !isOutOfUse(root, worktrees)), worktrees])];
  const table = tomlTable("sandbox_workspace_write", { ...Object(all.sandbox_workspace_write), writable_roots });
  return { table: table.replace("]", "] # For Rutter's worktrees.") };
}

/** What a person has added to Rutter's table outlives it. */
function leftOfSandbox(path: string, rest: string, usersFolder: string): string {
  const all = settingsIn(path);
  if (!all.sandbox_workspace_write || settingsIn(path, rest).sandbox_workspace_write) return "";
  const usersPath = `${usersFolder}/config.toml`;
  const repeated = path === usersPath ? [] : rootsIn(settingsIn(usersPath));
  const roots = rootsIn(all).filter((root) => !isWorktreesFolder(root));
  const writable_roots = roots.every((root) => repeated.includes(root)) ? undefined : roots;
  const left = { ...Object(all.sandbox_workspace_write), writable_roots };
  return Object.values(left).some((value) => value !== undefined) ? tomlTable("sandbox_workspace_write", left) : "";
}

/** A subagent has nobody to ask, and these tools accept only what it is served. */
function subagentTables(servers: Server["subagentServers"], settings: Fields): string[] {
  return Object.entries(servers).map(([name, [command, ...args]]) => {
    const fields = { command, args, env_vars: VARIABLES, default_tools_approval_mode: "approve" };
    return tomlTable(`mcp_servers.${name}`, { ...fields, ...Object(settings.mcp_servers)[name], command, args });
  });
}

function edit(
  path: string,
  { command, subagentServers, approve, withdraw, worktrees }: Server,
  usersFolder: string,
): Plan {
  const before = readExactly(path);
  const settings = settingsIn(path);
  const existing = serverIn(settings);
  const isOurs = before?.includes(HEADING);
  const refuse = (why: string): Failure =>
    new Failure("install_refused", `${path} ${why}, then try again. Nothing was changed.`);
  if (!command && !isOurs) return { edits: [{ path, before, after: before, changes: [] }], notes: [] };
  if (existing && !isOurs) throw refuse("has an MCP server named rutter that this install did not write. Remove it");
  const { tools: given, env_vars = VARIABLES, ...kept } = existing ?? {};
  const tools = {
    ...Object.fromEntries(approve.map((tool) => [tool, { approval_mode: "approve" }])),
    ...Object(given),
  };
  for (const tool of withdraw) delete tools[tool];
  const others = (before ?? "").replace(OWN_TABLES, "");
  const left = worktrees ? "" : leftOfSandbox(path, others, usersFolder);
  const rest = [others, left].filter(Boolean).join("\n");
  const { table = "", note } = worktrees ? sandboxFor(worktrees, path, rest, usersFolder) : {};
  const tables = [
    tomlTable("mcp_servers.rutter", { ...kept, command: command?.[0], args: command?.slice(1), env_vars }),
    ...Object.keys(tools)
      .sort()
      .map((tool) => tomlTable(`mcp_servers.rutter.tools.${tool}`, tools[tool])),
    ...subagentTables(subagentServers, settings),
    table,
  ];
  const own = `${rest ? "\n" : ""}${HEADING}\n${tables.join("")}`.replaceAll(
    "\n",
    rest.includes("\r\n") ? "\r\n" : "\n",
  );
  const after = command
    ? before?.includes(own) && before.replace(own, "") === rest
      ? before
      : rest + own
    : rest || undefined;
  try {
    settingsIn(path, after ?? "");
  } catch {
    throw refuse(
      "gives its MCP servers in a form that Rutter cannot edit. Give each a [mcp_servers.NAME] table with a setting on each line",
    );
  }
  const changes = [
    `${command ? "set" : "remove"} mcp_servers.rutter`,
    ...(table ? [`add to writable_roots: ${worktrees}`] : []),
  ];
  return { edits: [{ path, before, after, changes }], notes: note ? [note] : [] };
}

/** Whether an approval's hash is current is known only to Codex. */
function findings(folder: string, usersFolder: string): Finding[] {
  const [users = {}, own = {}] = [usersFolder, folder].map((one) => settingsIn(`${one}/config.toml`));
  const approvals = Object.entries(Object(Object(users.hooks).state) as Record<string, Fields>).filter(([key]) =>
    key.startsWith(`${folder}/hooks.json:`),
  );
  if ((Object(own.features).hooks ?? Object(users.features).hooks) === false)
    return [
      {
        level: "fail",
        problem: "Codex's hooks feature is switched off.",
        fix: "Remove hooks = false from [features] in its config.toml.",
      },
    ];
  const problem = approvals.some(([, { enabled }]) => enabled === false)
    ? "A hook in that file is disabled in Codex."
    : approvals.length === 0 && "Codex has approved none of these hooks, so it skips them.";
  return problem
    ? [{ level: "warn", problem, fix: "Start Codex here, trust the folder, and approve them under /hooks." }]
    : [];
}

export const layout: Layout = {
  events: { ...EVENT_NAMES, "shell-failed": "PostToolUse" },
  hooksFile: "hooks.json",
  hook(event, command, seconds) {
    const takesContext = !/Stop|Compact|End/.test(event);
    const handler = {
      type: "command",
      command,
      timeout: event === "SessionEnd" ? 3 : seconds,
      ...(takesContext && { additionalContextLimit: 0 }),
    };
    return [["hooks", event], { ...(event === "PostToolUse" && { matcher: "Bash|apply_patch" }), hooks: [handler] }];
  },
  serverFile: "config.toml",
  text: {
    edit,
    folders: (path) => rootsIn(settingsIn(path)),
    command(path) {
      const text = readExactly(path);
      const { command, args } = Object(text?.includes(HEADING) && serverIn(settingsIn(path, text)));
      return Array.isArray(args) ? [command, ...args] : undefined;
    },
  },
  findings,
  subagents,
  sharesServers: true,
  notes: () => [
    "Codex skips these hooks without a word until you trust this folder in it, and approve them under /hooks. Adding a component or moving the binary needs that approval again; an upgrade does not.",
  ],
  sample: (event, probe) =>
    event === "prompt"
      ? { prompt: probe }
      : { tool_name: /tool|after|failed/.test(event) ? "Bash" : undefined, tool_input: { command: probe } },
};
