import type { ServiceLink } from "../operation/context.ts";
import type { Project } from "../project/project.ts";
import { binaryMarks, isSocketDirPrivate, socketPath } from "./address.ts";
import { type CallRequest, RETIRING, type ServiceStatus } from "./protocol.ts";

export interface Patience {
  answerMs: number;
  /** How long to wait for a service that has to be started. */
  startMs: number;
}

export const HOOK_PATIENCE: Patience = { answerMs: 300, startMs: 0 };
export const CALLER_PATIENCE: Patience = { answerMs: 3000, startMs: 3000 };

/** Only an absent service is worth starting. */
type Reply = { result: unknown } | "absent" | "failed";

export async function post(project: Project, path: string, body: object, timeoutMs: number): Promise<Reply> {
  const [unix, isPrivate, binary] = await Promise.all([socketPath(project), isSocketDirPrivate(), binaryMarks()]);
  if (!unix) return "failed";
  if (!isPrivate) return "absent";
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const options = { unix, method: "POST", body: JSON.stringify({ ...body, binary }), keepalive: false, signal };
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

/** Detached, and in no folder of the user's, so that it holds neither a terminal nor a worktree. */
function spawnService(project: Project): Bun.Subprocess | undefined {
  try {
    const service = Bun.spawn([process.execPath, "--project", project.mainRoot], {
      argv0: "rutter-service",
      cwd: "/",
      detached: true,
      stdio: ["ignore", "ignore", "ignore"],
    });
    service.unref();
    return service;
  } catch {
    // Everything works without a service, and `rutter doctor` reports that there is none.
    return undefined;
  }
}

export function linkTo(project: Project, { answerMs, startMs }: Patience): ServiceLink {
  async function call(operation: string, input: unknown, actor: string): Promise<{ result: unknown } | undefined> {
    const send = (): Promise<Reply> => {
      const deadline = Date.now() + answerMs;
      const request: Omit<CallRequest, "binary"> = { operation, input, actor, root: project.root, deadline };
      return post(project, "/call", request, answerMs);
    };
    let reply = await send();
    const service = reply === "absent" ? spawnService(project) : undefined;
    for (const giveUpAt = Date.now() + startMs; service && reply === "absent" && Date.now() < giveUpAt; ) {
      // Once ours has ended, another won the race or none can start. One more try tells which.
      const hasEnded = service.exitCode !== null;
      await Bun.sleep(10);
      reply = await send();
      if (hasEnded) break;
    }
    return typeof reply === "string" ? undefined : reply;
  }

  return {
    ask: call,
    async warm() {
      await (startMs === 0 ? call("ping", {}, "") : linkTo(project, HOOK_PATIENCE).warm());
    },
  };
}
