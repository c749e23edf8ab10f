// The commands that belong to no feature, as the help lists them before and after those that do.

import type { Operation } from "../../core/operation/operation.ts";
import { BACKUP_COMMANDS } from "../backup/commands.ts";
import { dashboard } from "../dashboard/command.ts";
import { demo } from "../demo/command.ts";
import { MCP_COMMANDS } from "../mcp/commands.ts";
import { SERVICE_COMMANDS } from "../service/commands.ts";
import { SETUP_COMMANDS } from "../setup/commands.ts";
import { learnCommand } from "../setup/learn/command.ts";
import { RULE_SETUP_COMMANDS } from "../setup/rule-commands.ts";
import { status } from "../status/command.ts";
import { explainCommand, policyCheck } from "./verdict-commands.ts";

export const FIRST: Operation[] = [status, dashboard, ...SETUP_COMMANDS, ...BACKUP_COMMANDS, ...RULE_SETUP_COMMANDS];
export const LAST: Operation[] = [
  learnCommand,
  explainCommand,
  policyCheck,
  ...MCP_COMMANDS,
  ...SERVICE_COMMANDS,
  demo,
];
