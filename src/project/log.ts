import { appendFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { codeOf } from "../base/failure.ts";
import { statIfThere } from "../base/files.ts";
import type { Project } from "./project.ts";

const LOG_LIMIT = 256 * 1024;

export const logPath = (project: Project): string => join(project.stateDir, "rutter.log");

/** Records the error's code and never its message, which may quote the user. */
export function logFailure(project: Project, where: string, error: unknown): void {
  const path = logPath(project);
  try {
    if ((statIfThere(path)?.size ?? 0) > LOG_LIMIT) renameSync(path, `${path}.1`);
    appendFileSync(path, `${new Date().toISOString()} ${where} ${codeOf(error)}\n`, { mode: 0o600 });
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
