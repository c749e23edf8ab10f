import { EXECUTABLE } from "../../core/base/executable.ts";
import { statLater } from "../../core/base/stat.ts";
import type { Project } from "../../core/project/project.ts";

/** Fixed, since a harness gives its hooks and its servers different environments; and short, as sockets need. */
export const socketDir = (): string => `/tmp/rutter-${process.getuid?.()}`;

/** Beside the socket: a container that shares the state but not /tmp cannot reach this service, and needs its own. */
export const lockPath = (socket: string): string => socket.replace(/sock$/, "lock");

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
 * The file that this process would start as a service. An MCP server that outlives an upgrade shows it, so as
 * not to keep replacing the new service with the same again.
 */
export async function executableMark(): Promise<string | undefined> {
  const stats = await statLater(EXECUTABLE);
  return stats && `${stats.ino}:${stats.mtimeMs}`;
}
