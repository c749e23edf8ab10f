import { join } from "node:path";
import { isHandedOver } from "../base/environment.ts";
import { codeOf } from "../base/failure.ts";
import { appendBounded } from "../base/files.ts";
import type { Project } from "./project.ts";

const LOG_LIMIT = 256 * 1024;

export const logPath = (project: Project): string => join(project.stateDir, "rutter.log");

/** Records the error's code and never its message, which may quote the user. */
export function logFailure(project: Project, where: string, error: unknown): void {
  if (isHandedOver()) return;
  try {
    appendBounded(logPath(project), `${new Date().toISOString()} ${where} ${codeOf(error)}\n`, LOG_LIMIT);
  } catch {
    // With no writable state there is nowhere left to report.
  }
}

/** For work whose failure must not cost the caller its result. */
export function bestEffort<T>(project: Project, where: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    logFailure(project, where, error);
    return undefined;
  }
}
