import { join } from "node:path";
import { statLater } from "../base/stat.ts";
import { buildId } from "../base/version.ts";
import type { Project } from "../project/project.ts";

/** Fixed, since a harness gives its hooks and its servers different environments; and short, as sockets need. */
export const socketDir = (): string => `/tmp/rutter-${process.getuid?.()}`;

export const lockPath = (project: Project): string => join(project.stateDir, "service.lock");

/** Named after the state folder itself, whichever path leads to it. Undefined when there is no such folder. */
export async function socketPath(project: Project): Promise<string | undefined> {
  const state = await statLater(project.stateDir);
  return state && `${socketDir()}/${state.dev}-${state.ino}.sock`;
}

/** Whoever else could write there could read prompts and answer them. */
export async function isSocketDirPrivate(): Promise<boolean> {
  const stats = await statLater(socketDir());
  return stats !== undefined && stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0;
}

/**
 * A service keeps serving a client that shares either mark. The second is the file that the client would start:
 * an MCP server that outlives an upgrade must not keep replacing the new service with itself.
 */
export async function binaryMarks(): Promise<[build: string, file: string]> {
  const stats = await statLater(process.execPath);
  return [buildId(), stats ? `${stats.ino}:${stats.mtimeMs}` : "gone"];
}
