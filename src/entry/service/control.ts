import { Failure } from "../../core/base/failure.ts";
import { namesIn } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { chosenModel } from "../../core/retrieval/model-settings.ts";
import { isHeld } from "../../core/store/lock.ts";
import { lockPath, PARTS, socketDir, socketPath, userPrefix } from "./address.ts";
import { isEnabled, request, send } from "./client.ts";
import type { Job, PartStatus } from "./protocol.ts";

const START_LIMIT_MS = 30_000;
const STOP_LIMIT_MS = 10_000;

export type ServiceStatus = Required<PartStatus> & {
  running: true;
  /** Both parts', where both run. */
  pids: number[];
};

const isAlive = (socket: string): boolean => isHeld(lockPath(socket), 20);

const stuck = (): Failure =>
  new Failure("service_stuck", "The service does not answer. Find `rutter-service` with ps, and kill it.");

export async function currentStatus(project: Project): Promise<ServiceStatus | { running: false }> {
  const parts: PartStatus[] = [];
  for (const socket of PARTS.map(socketPath)) {
    const reply = await send(socket, { kind: "status", root: project.root }, 5000);
    if (reply === "late" && isAlive(socket)) throw stuck();
    if (typeof reply !== "string") parts.push(reply.result as PartStatus);
  }
  const last = parts.at(-1);
  if (!last) return { running: false };
  return {
    running: true,
    ...last,
    pids: parts.map(({ pid }) => pid),
    memory_bytes: parts.reduce((sum, part) => sum + part.memory_bytes, 0),
    model: last.model ?? { name: chosenModel(project).name, state: "not loaded" },
    backlog: last.backlog ?? null,
  };
}

/** Those of every copy of Rutter that the user has. */
const usersSockets = (): string[] =>
  namesIn(socketDir())
    .filter((name) => name.startsWith(userPrefix()) && name.endsWith(".lock"))
    .map((name) => `${socketDir()}/${name.replace(/lock$/, "sock")}`);

async function stop(socket: string): Promise<boolean> {
  const giveUpAt = Date.now() + STOP_LIMIT_MS;
  let wasRunning = false;
  while (isAlive(socket)) {
    wasRunning = true;
    if (Date.now() > giveUpAt) throw stuck();
    await send(socket, { kind: "stop" }, 1000);
    await Bun.sleep(5);
  }
  return wasRunning;
}

/** Returns whether there was one to stop. */
export const stopService = async (): Promise<boolean> => (await Promise.all(usersSockets().map(stop))).includes(true);

/** Has the service close a project's stores. It ends if it has no other. */
export async function releaseProject({ root }: Project): Promise<void> {
  for (const socket of usersSockets()) {
    const reply = await send(socket, { kind: "release", root }, STOP_LIMIT_MS);
    if (typeof reply !== "string" && reply.result === 0) await stop(socket);
  }
}

export function requireEnabled(project: Project): void {
  if (isEnabled(project)) return;
  throw new Failure(
    "service_off",
    "The service is switched off. Remove `enabled = false` from [service] in the config.",
  );
}

export async function startService(project: Project): Promise<ServiceStatus> {
  requireEnabled(project);
  // One that went without a model would not look for it again for minutes.
  const running = await currentStatus(project);
  if (running.running && running.model.state === "unavailable") await releaseProject(project);
  const job: Job = { kind: "open", root: project.root };
  const replies = await Promise.all(PARTS.map((part) => request(project, part, job, START_LIMIT_MS)));
  const status = await currentStatus(project);
  const failed = PARTS.find((_, at) => !replies[at]);
  if (status.running && !failed) return status;

  // A detached service has nowhere to complain, so one more is run here to hear why.
  const command = [process.execPath, "service", "--project", project.mainRoot, "--part", failed ?? "search"];
  const why =
    Bun.spawnSync(command, { timeout: 5000 }).stderr.toString().trim() ||
    "Another is running that cannot use this project. Run `rutter doctor`, and `rutter service stop`.";
  throw new Failure("service_failed", `The service did not start. ${why}`);
}
