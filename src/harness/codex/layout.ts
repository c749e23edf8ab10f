import { Failure } from "../../base/failure.ts";
import { tomlTable } from "../../project/config-writing.ts";
import { parseToml } from "../../project/toml.ts";
import type { Layout, Server } from "../adapted/layout.ts";
import { EVENT_NAMES } from "../claude-code/names.ts";
import { type FileEdit, readExactly } from "../file-edit.ts";

const HEADING = "# Written by `rutter install`, which replaces it.";
/** Up to its own last line and no further, since Codex appends its tables to this file. */
const BLOCK = /(?:^|\r?\n)# Written by `rutter install`.*\r?\n\[mcp_servers\.rutter\]\r?\n(?:\w+ = .*\r?\n)*/;

/** Codex gives a server hardly any variables but those named. */
const VARIABLES = "XDG_CACHE_HOME XDG_CONFIG_HOME XDG_STATE_HOME HF_HUB_OFFLINE HF_ENDPOINT RUTTER_TRUST".split(" ");

const serverIn = (path: string, text = ""): Record<string, unknown> | undefined =>
  Object(Object(parseToml({ path, text: text.replace(/^\ufeff/, "") })).mcp_servers).rutter;

function edit(path: string, { command, approve, withdraw }: Server): FileEdit {
  const before = readExactly(path);
  const existing = serverIn(path, before);
  const block = BLOCK.exec(before ?? "");
  if (command && existing && !block)
    throw new Failure(
      "install_refused",
      `${path} has an MCP server named rutter that this install did not write. Remove it, then try again.`,
    );
  const tools = {
    ...Object(existing?.tools),
    ...Object.fromEntries(approve.map((tool) => [tool, { approval_mode: "approve" }])),
  };
  for (const tool of withdraw) delete tools[tool];
  const fields = {
    ...existing,
    command: command?.[0],
    args: command?.slice(1),
    env_vars: existing?.env_vars ?? VARIABLES,
    tools,
  };
  const [head, tail] = block
    ? [before?.slice(0, block.index) ?? "", before?.slice(block.index + block[0].length)]
    : [before ?? "", ""];
  const own = command ? `${head ? "\n" : ""}${HEADING}\n${tomlTable("mcp_servers.rutter", fields)}` : "";
  const after = head + own.replaceAll("\n", head.includes("\r\n") ? "\r\n" : "\n") + tail;
  serverIn(path, after);
  return {
    path,
    before,
    after: after || (block ? undefined : before),
    changes: [command ? "set mcp_servers.rutter" : "remove mcp_servers.rutter"],
  };
}

export const layout: Layout = {
  homeVariable: "CODEX_HOME",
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
    command(path) {
      const text = readExactly(path);
      const { command, args } = Object(BLOCK.test(text ?? "") && serverIn(path, text));
      return Array.isArray(args) ? [command, ...args] : undefined;
    },
  },
  notes: () => [
    "Codex skips these hooks without a word until you trust this folder in it, and approve them under /hooks. Adding a component or moving the binary needs that approval again; an upgrade does not.",
  ],
  sample: (event, probe) =>
    event === "prompt"
      ? { prompt: probe }
      : { tool_name: /tool|after|failed/.test(event) ? "Bash" : undefined, tool_input: { command: probe } },
};
