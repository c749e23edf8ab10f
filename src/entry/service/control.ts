import { Failure } from "../../core/base/failure.ts";
import type { Project } from "../../core/project/project.ts";
import { isHeld } from "../../core/store/lock.ts";
import { lockPath, socketPath } from "./address.ts";
import { post, request, statusOf } from "./client.ts";
import type { ServiceStatus } from "./protocol.ts";

const START_LIMIT_MS = 30_000;
const STOP_LIMIT_MS = 10_000;

async function isAlive(project: Project): Promise<boolean> {
  const socket = await socketPath(project);
  return socket !== undefined && isHeld(lockPath(socket), 20);
}

function stuck({ mainRoot }: Project): Failure {
  const command = `rutter-service --project ${mainRoot}`;
  return new Failure("service_stuck", `The service does not answer. Find \`${command}\` with ps, and kill it.`);
}

export async function currentStatus(project: Project): Promise<ServiceStatus | { running: false }> {
  const reply = await post(project, "/status", {}, 5000);
  if (reply === "failed" && (await isAlive(project))) throw stuck(project);
  return typeof reply === "string" ? { running: false } : (reply.result as ServiceStatus);
}

/** Returns whether there was one to stop. */
export async function stopService(project: Project): Promise<boolean> {
  const giveUpAt = Date.now() + STOP_LIMIT_MS;
  let wasRunning = false;
  while (await isAlive(project)) {
    wasRunning = true;
    if (Date.now() > giveUpAt) throw stuck(project);
    await post(project, "/stop", {}, 1000);
    await Bun.sleep(5);
  }
  return wasRunning;
}

export async function startService(project: Project): Promise<ServiceStatus> {
  // One that went without a model would not look for it again for minutes.
  const running = await statusOf(project);
  if (running && running.model.state !== "ready") await stopService(project);
  await request(project, { kind: "ping" }, START_LIMIT_MS);
  const status = await statusOf(project);
  if (status) return status;

  // A detached service has nowhere to complain, so one more is run here to hear why.
  const attempt = Bun.spawnSync([process.execPath, "service", "--project", project.mainRoot], { timeout: 5000 });
  const why =
    attempt.stderr.toString().trim() || "Another holds its lock but does not answer. Run `rutter service stop`.";
  throw new Failure("service_failed", `The service did not start. ${why}`);
}
