import { spawnDetached } from "../../core/base/executable.ts";
import { buildId } from "../../core/base/version.ts";
import type { ServiceLink } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { executableMark, isSocketDirPrivate, socketPath } from "./address.ts";
import { type HookCall, type Job, RETIRING, type ServiceStatus, type WorkRequest } from "./protocol.ts";

const HOOK_PATIENCE_MS = 300;
const CALLER_PATIENCE_MS = 3000;

/** Only an absent service is worth starting. */
type Reply = { result: unknown } | "absent" | "failed";

export async function post(project: Project, path: string, body: unknown, timeoutMs: number): Promise<Reply> {
  const [unix, isPrivate] = await Promise.all([socketPath(project), isSocketDirPrivate()]);
  if (!unix) return "failed";
  if (!isPrivate) return "absent";
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const options = { unix, method: "POST", body: JSON.stringify(body), keepalive: false, signal };
    const response = await fetch(`http://localhost${path}`, options);
    if (response.ok) return { result: await response.json() };
    return response.status === RETIRING ? "absent" : "failed";
  } catch {
    return signal.aborted ? "failed" : "absent";
  }
}

export async function statusOf(project: Project): Promise<ServiceStatus | undefined> {
  const reply = await post(project, "/status", {}, 2000);
  return typeof reply === "string" ? undefined : (reply.result as ServiceStatus);
}

export function spawnService(project: Project): Bun.Subprocess | undefined {
  // The engine's default would leave code that runs once a prompt in its interpreter for hours.
  return spawnDetached("service", ["--project", project.mainRoot], { ...process.env, BUN_JSC_jitPolicyScale: "0.02" });
}

function send(project: Project, job: Job, patienceMs: number, executable?: string): Promise<Reply> {
  const request: WorkRequest = {
    job,
    root: project.root,
    build: buildId(),
    executable,
    deadline: Date.now() + patienceMs,
  };
  return post(project, "/work", request, patienceMs);
}

/** The result is what the hook prints. */
export function relayHook(project: Project, call: HookCall): Promise<Reply> {
  return send(project, { kind: "hook", call }, HOOK_PATIENCE_MS);
}

export async function warmService(project: Project): Promise<undefined> {
  if ((await send(project, { kind: "ping" }, HOOK_PATIENCE_MS)) === "absent") spawnService(project);
}

/** Waits for a service that has to be started, since the caller asked and its answer is the better one. */
export async function request(
  project: Project,
  job: Job,
  patienceMs: number,
): Promise<{ result: unknown } | undefined> {
  const executable = await executableMark();
  // With its own binary gone, this process could end a newer service but never start one.
  if (!executable) return undefined;
  let reply = await send(project, job, patienceMs, executable);
  const service = reply === "absent" ? spawnService(project) : undefined;
  for (const giveUpAt = Date.now() + patienceMs; service && reply === "absent" && Date.now() < giveUpAt; ) {
    // Once ours has ended, another won the race or none can start. One more try tells which.
    const hasEnded = service.exitCode !== null;
    await Bun.sleep(10);
    reply = await send(project, job, patienceMs, executable);
    if (hasEnded) break;
  }
  return typeof reply === "string" ? undefined : reply;
}

export function linkTo(project: Project): ServiceLink {
  return (operation, input, actor) =>
    request(project, { kind: "operation", operation, input, actor }, CALLER_PATIENCE_MS);
}
