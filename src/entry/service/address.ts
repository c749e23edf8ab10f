// Every hook loads this, so it leaves node:fs unloaded.

import { shortHash } from "../../core/base/short-hash.ts";

/** `hooks` answers them, and `search` holds the model, so that no hook waits behind a search. */
export type ServicePart = "hooks" | "search";

export const PARTS: ServicePart[] = ["hooks", "search"];

/** Fixed, since a harness gives its hooks and its servers different environments; and short, as sockets need. */
export const socketDir = (): string => `/tmp/rutter-${process.getuid?.()}`;

/** What the names of a user's sockets start with. The variables that place the user's files are the same for all callers. */
export function userPrefix(): string {
  const { HOME = "", XDG_CACHE_HOME = "", XDG_CONFIG_HOME = "", XDG_STATE_HOME = "" } = process.env;
  return shortHash(HOME, XDG_CACHE_HOME, XDG_CONFIG_HOME, XDG_STATE_HOME);
}

/** Read as the process starts, before an upgrade can replace the file. Homebrew has a folder for each version. */
const INSTALL = process.execPath.includes("/Cellar/")
  ? process.execPath.replace(/(\/Cellar\/[^/]+)\/[^/]+/, "$1")
  : process.execPath;

/** Each installed copy of Rutter has its own, so that two versions in use never keep replacing each other. */
export const socketPath = (part: ServicePart): string =>
  `${socketDir()}/${userPrefix()}-${shortHash(INSTALL)}-${part}.sock`;

/** Beside the socket: a container that shares the state but not /tmp cannot reach this service, and needs its own. */
export const lockPath = (socket: string): string => socket.replace(/sock$/, "lock");

/** Whoever else could write there could read prompts and answer them. */
export const isSocketDirPrivate = (): Promise<boolean> =>
  Bun.file(socketDir())
    .stat()
    .then(
      ({ uid, mode }) => uid === process.getuid?.() && (mode & 0o077) === 0,
      () => false,
    );
