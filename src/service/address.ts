import { lstatSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildId } from "../base/version.ts";
import type { Project } from "../project/project.ts";

/** Fixed, since a harness gives its hooks and its servers different environments; and short, as sockets need. */
export const socketDir = (): string => `/tmp/rutter-${process.getuid?.()}`;

export const socketPath = (project: Project): string =>
  `${socketDir()}/${Bun.hash(project.stateDir).toString(36)}.sock`;

export const lockPath = (project: Project): string => join(project.stateDir, "service.lock");

/** Whoever else could write there could read prompts and answer them. */
export function isSocketDirPrivate(): boolean {
  const stats = lstatSync(socketDir(), { throwIfNoEntry: false });
  return stats?.isDirectory() === true && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/**
 * A service keeps serving a client that shares either mark. The second is the file that the client would start:
 * an MCP server that outlives an upgrade must not keep replacing the new service with itself.
 */
export function binaryMarks(): [build: string, file: string] {
  const stats = statSync(process.execPath, { throwIfNoEntry: false });
  return [buildId(), stats ? `${stats.ino}:${stats.mtimeMs}` : "gone"];
}
