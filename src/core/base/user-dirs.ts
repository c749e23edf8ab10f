import { isAbsolute, join } from "node:path";
import { Failure } from "./failure.ts";

export function homeDir(): string {
  const home = process.env.HOME || process.getBuiltinModule("node:os").homedir();
  if (!isAbsolute(home)) throw new Failure("no_home", "HOME is not an absolute path. Set it to your home folder.");
  return home;
}

export const withHome = (path: string): string => path.replace(/^~(?=\/|$)/, homeDir);

function xdgDir(variable: string, underHome: string): string {
  const base = process.env[variable];
  return join(base && isAbsolute(base) ? base : join(homeDir(), underHome), "rutter");
}

export const userConfigDir = (): string => xdgDir("XDG_CONFIG_HOME", ".config");
export const userCacheDir = (): string => xdgDir("XDG_CACHE_HOME", ".cache");
export const userDataDir = (): string => xdgDir("XDG_DATA_HOME", ".local/share");
export const userStateDir = (): string => xdgDir("XDG_STATE_HOME", ".local/state");
