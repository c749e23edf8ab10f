// Who called which tool, and how it went. Never the arguments.

import * as v from "valibot";
import { appendBounded, boundedLines } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { redactedJson } from "../../core/secrets/redaction.ts";
import type { Session } from "./tools.ts";

const FILE_LIMIT = 512 * 1024;

const AccessSchema = v.object({
  at: v.string(),
  caller: v.string(),
  tool: v.string(),
  tier: v.string(),
  outcome: v.string(),
  ms: v.number(),
});
type Access = v.InferOutput<typeof AccessSchema>;

const pathOf = (project: Project): string => `${project.stateDir}/mcp-access.jsonl`;

export function logAccess(session: Pick<Session, "project" | "actor">, access: Omit<Access, "at" | "caller">): void {
  try {
    const project = session.project();
    const line = `${redactedJson({ at: new Date().toISOString(), caller: session.actor, ...access })}\n`;
    if (hasState(project)) appendBounded(pathOf(project), line, FILE_LIMIT);
  } catch {
    // The call's own result says what is wrong with the project.
  }
}

export const accessesOf = (project: Project): Access[] =>
  boundedLines(pathOf(project)).filter((line) => v.is(AccessSchema, line));
