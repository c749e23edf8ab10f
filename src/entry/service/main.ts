import { mkdirSync } from "node:fs";
import { Failure } from "../../core/base/failure.ts";
import { flagValue } from "../../core/base/role-flags.ts";
import { logFailure } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { findProject } from "../../core/project/project.ts";
import { explain } from "../../core/store/explain.ts";
import { tryLock } from "../../core/store/lock.ts";
import { isSocketDirPrivate, lockPath, socketDir, socketPath } from "./address.ts";
import { RUNTIME_OPTIONS, send } from "./client.ts";

const TAKEOVER_LIMIT_MS = 3000;

/** False when another service has the job. One that is starting or ending holds the lock without answering. */
async function claim(socket: string, root: string): Promise<boolean> {
  for (const giveUpAt = Date.now() + TAKEOVER_LIMIT_MS; !tryLock(lockPath(socket)); await Bun.sleep(20)) {
    if (typeof (await send(socket, { kind: "status", root }, 1000)) !== "string" || Date.now() > giveUpAt) return false;
  }
  return true;
}

export async function main(args: string[]): Promise<void> {
  let project: Project | undefined;
  try {
    project = findProject(flagValue(args, "project") ?? ".");
    const part = flagValue(args, "part") === "search" ? "search" : "hooks";
    // They are not meant for the processes that this one starts.
    for (const name of Object.keys(RUNTIME_OPTIONS[part])) delete process.env[name];
    mkdirSync(socketDir(), { recursive: true, mode: 0o700 });
    if (!(await isSocketDirPrivate())) {
      throw new Failure("socket_not_private", `${socketDir()} is not a private folder of yours. Remove it.`);
    }
    if (!(await claim(socketPath(part), project.root))) return;
    const { handler } = await (part === "search" ? import("./search.ts") : import("./hooks.ts"));
    await (await import("./server.ts")).serve(handler, socketPath(part), project);
  } catch (error) {
    if (project) logFailure(project, "service start", error);
    console.error(explain(error, project?.stateDir).message);
    process.exit(1);
  }
}
