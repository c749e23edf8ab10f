import { variables } from "./environment.ts";
import { realPath } from "./real-path.ts";

function leadsHere(path: string): boolean {
  try {
    return realPath(path) === process.execPath;
  } catch {
    return false;
  }
}

/** Homebrew deletes a version's folder when it upgrades, and keeps `opt/NAME` pointing at the current one. */
function homebrewLink(): string | undefined {
  if (!process.execPath.includes("/Cellar/")) return undefined;
  const link = process.execPath.replace(/\/Cellar\/([^/]+)\/[^/]+\/bin\//, "/opt/$1/bin/");
  return leadsHere(link) ? link : undefined;
}

const HOMEBREW_LINK = homebrewLink();

/** Read as the process starts: once an upgrade has replaced the file, the system gives another path. */
export const EXECUTABLE = HOMEBREW_LINK ?? process.execPath;

/** Detached, and in no folder of the user's, so that it holds neither a terminal nor a worktree. */
export function spawnDetached(role: string, args: string[], env = variables()): Bun.Subprocess | undefined {
  try {
    const child = Bun.spawn([EXECUTABLE, ...args], {
      argv0: `rutter-${role}`,
      cwd: "/",
      env,
      detached: true,
      stdio: ["ignore", "ignore", "ignore"],
    });
    child.unref();
    return child;
  } catch {
    // Every caller carries on without it, and `rutter doctor` reports a binary that is gone.
    return undefined;
  }
}

/** The name on PATH where that is this binary, since a link there outlasts an upgrade that moves the file. */
export function stableExecutable(): string {
  if (HOMEBREW_LINK) return HOMEBREW_LINK;
  const onPath = Bun.which("rutter");
  return onPath?.startsWith("/") && leadsHere(onPath) ? onPath : process.execPath;
}
