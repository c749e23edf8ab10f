// Claude Code finds the main checkout's agents and skills from every worktree. A subagent's server is declared in its
// own file, so that no other agent pays for its tools or can call them.
import { dirname } from "node:path";
import type { Ability, Subagent } from "../../core/operation/component.ts";
import type { Site, Wiring } from "../harness.ts";
import { TOOL_PREFIX } from "../payload.ts";
import { document, type Shipment, type SubagentForm, shipment } from "../shipped.ts";
import { localSettingsPath } from "./entries.ts";

const DEFAULT_MODEL = "sonnet";

const TOOLS_FOR: Record<Ability, string> = {
  read: "Read, Grep, Glob",
  write: "Edit, Write, NotebookEdit",
  shell: "Bash",
  web: "WebFetch, WebSearch",
};

export const approvalsOf = ({ name, server }: Subagent): string[] => (server ? [`mcp__${name}`] : []);

/** An earlier release also wrote this rule for a subagent with a server. */
const FORMER_APPROVAL = /^Read\(\/\/.*\/(?:rutter|\.rutter\/state)\/spill\/\*\*\)$/;

export const isApprovalOf = (subagent: Subagent, rule: string): boolean =>
  approvalsOf(subagent).includes(rule) || (subagent.server !== undefined && FORMER_APPROVAL.test(rule));

const form: SubagentForm = {
  file: (name) => `agents/${name}.md`,
  text({ name, description, instructions, abilities = [], tools }, model, server) {
    const ofRutter = tools?.map((tool) => TOOL_PREFIX + tool) ?? ["mcp__rutter"];
    const fields = server
      ? {
          model: model ?? DEFAULT_MODEL,
          tools: `mcp__${name}`,
          mcpServers: [{ [name]: { type: "stdio", ...server, alwaysLoad: true } }],
        }
      : {
          model: model ?? "inherit",
          tools: [...abilities.map((ability) => TOOLS_FOR[ability]), ...ofRutter].join(", "),
        };
    return document({ name, description, ...fields }, instructions);
  },
};

export const shipmentFor = (site: Site, leaving: Subagent[], wiring?: Wiring): Shipment =>
  shipment("claude-code", dirname(localSettingsPath(site)), form, leaving, wiring);
