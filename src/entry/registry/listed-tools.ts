// The tools that an agent is told of. Each costs tokens in every session, so administration is left to the command
// line. A tool that is not listed still answers a call.

import { uncheckedSection } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";

const EVERYDAY_TOOLS = [
  ["memory_remember", "memory_search", "memory_fetch", "memory_amend", "memory_retire", "memory_confirm"],
  ["knowledge_search", "structure"],
  ["preflight", "report", "claim_lock", "claim_settle"],
  ["task_create", "task_edit", "task_list", "task_show", "task_claim", "task_release", "task_complete"],
  ["control_message"],
].flat();

export const isEverydayTool = (name: string): boolean => EVERYDAY_TOOLS.includes(name);

/** By `[mcp] tools` too. */
export function listedIn(project: Project): (name: string) => boolean {
  const added = [uncheckedSection(project, "mcp").tools].flat();
  return (name) => isEverydayTool(name) || added.includes(name) || added.includes("all");
}
