import * as v from "valibot";
import { stableExecutable } from "../../core/base/executable.ts";
import { usageFailure } from "../../core/base/failure.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf, columns } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import { findProject } from "../../core/project/project.ts";
import { DEFAULT_HARNESS } from "../../harness/index.ts";
import { componentsIn } from "../registry/components.ts";
import { accessesOf } from "./access-log.ts";

const serve = defineOperation({
  name: "mcp_serve",
  summary:
    "Serve the tools to any MCP client, on standard input and output or over HTTP. It only reads unless told otherwise.",
  tier: "shell",
  input: v.strictObject({
    http: switchedOff,
    bind_ip: v.optional(v.string(), "127.0.0.1"),
    port: v.optional(wholeNumber(0, 65_535), 8769),
    allow_write: switchedOff,
    allow_execute: switchedOff,
    components: v.optional(v.string(), "all"),
  }),
  cli: {
    help: {
      http: "Streamable HTTP at /mcp, always with a token: RUTTER_MCP_TOKEN, or one that is made for you",
      bind_ip: "One loopback or private address",
      port: "0 is any free one",
      allow_write: "Serve the tools that write",
      allow_execute: "Serve the tools that run the project's trusted checks, or that can read outside it",
      components: "Whose tools to serve",
    },
  },
  async run({ http, bind_ip, port, allow_write, allow_execute, components: list }, { project }): Promise<never> {
    const components = componentsIn(list.toLowerCase());
    if (components.length === 0) throw usageFailure(`"${list}" names no component.`);
    const session = {
      harness: DEFAULT_HARNESS,
      actor: `mcp:${crypto.randomUUID()}`,
      project: () => findProject(project.root),
      allows: { write: allow_write, execute: allow_execute },
    };
    if (http) console.warn(await (await import("./http.ts")).serveHttp(components, session, bind_ip, port));
    else await (await import("./main.ts")).serveStdio(components, session);
    // It serves until it is stopped, or until its input has ended and all is answered.
    return new Promise(() => process.once("beforeExit", () => process.exit(0)));
  },
  render: () => "",
});

const accessLog = defineOperation({
  name: "mcp_access-log",
  summary: "List the latest calls of MCP tools, newest first.",
  tier: "shell",
  input: v.strictObject({ limit: v.optional(wholeNumber(1, 10_000), 20) }),
  cli: { help: { limit: "How many" } },
  ignoresConfig: true,
  run: ({ limit }, { project }) => ({ entries: accessesOf(project).slice(0, limit) }),
  render: ({ entries }) =>
    columns(
      entries.map(({ at, tool, tier, outcome, ms, caller }) => [ageOf(at), tool, tier, outcome, `${ms} ms`, caller]),
    ).join("\n") || "No tool has been called yet.",
});

const HOSTS = {
  vscode: { key: "servers", file: ".vscode/mcp.json" },
  "claude-desktop": { key: "mcpServers", file: "claude_desktop_config.json (Settings, Developer, Edit Config)" },
};

const config = defineOperation({
  name: "mcp_config",
  summary: "Print the entry for a host that has MCP but no hooks.",
  tier: "shell",
  input: v.strictObject({
    host: v.picklist(Object.keys(HOSTS) as (keyof typeof HOSTS)[]),
    components: v.optional(v.string(), "memory"),
  }),
  cli: { positionals: ["host"], help: { host: Object.keys(HOSTS).join(" or "), components: "Whose tools to serve" } },
  run({ host, components: list }, { project, wantsJson }) {
    const components = componentsIn(list.toLowerCase());
    if (components.length === 0) throw usageFailure(`"${list}" names no component.`);
    const { key, file } = HOSTS[host];
    const args = ["mcp", "--components", components.join(), "--project", project.root];
    if (!wantsJson)
      console.warn(
        `Add this to ${file}${components.includes("evidence") ? ", and give the agent what `rutter guide` prints" : ""}.`,
      );
    return { [key]: { rutter: { ...(host === "vscode" && { type: "stdio" }), command: stableExecutable(), args } } };
  },
  render: (entry) => JSON.stringify(entry, null, 2),
});

export const MCP_COMMANDS = [config, serve, accessLog];
