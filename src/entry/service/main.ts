import { mkdirSync } from "node:fs";
import { Failure } from "../../core/base/failure.ts";
import { flagValue } from "../../core/base/role-flags.ts";
import { buildId } from "../../core/base/version.ts";
import { logFailure } from "../../core/project/log.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { explain } from "../../core/store/explain.ts";
import { tryLock } from "../../core/store/lock.ts";
import { isSocketDirPrivate, lockPath, socketDir, socketPath } from "./address.ts";
import { statusOf } from "./client.ts";

const TAKEOVER_LIMIT_MS = 3000;

/** False when another service has the job. One that is starting or ending holds the lock without answering. */
async function claim(project: Project, socket: string): Promise<boolean> {
  for (const giveUpAt = Date.now() + TAKEOVER_LIMIT_MS; !tryLock(lockPath(socket)); await Bun.sleep(20)) {
    if ((await statusOf(project))?.build === buildId() || Date.now() > giveUpAt) return false;
  }
  return true;
}

export async function main(args: string[]): Promise<void> {
  let project: Project | undefined;
  try {
    project = await findProject(flagValue(args, "project") ?? ".");
    const socket = await socketPath(project);
    if (!socket) throw new Failure("no_store", `${project.root} has no store. Run \`rutter init\`.`);
    mkdirSync(socketDir(), { recursive: true, mode: 0o700 });
    if (!(await isSocketDirPrivate())) {
      throw new Failure("socket_not_private", `${socketDir()} is not a private folder of yours. Remove it.`);
    }
    if (await claim(project, socket)) await (await import("./server.ts")).serve(project, socket);
  } catch (error) {
    if (project) logFailure(project, "service start", error);
    console.error(explain(error, project?.stateDir).message);
    process.exit(1);
  }
}
