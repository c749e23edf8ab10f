import type { Variables } from "../../core/base/environment.ts";
import { requireWanted, variables } from "../../core/base/environment.ts";
import { spawnDetached } from "../../core/base/executable.ts";
import type { ServiceLink } from "../../core/operation/context.ts";
import { uncheckedSection } from "../../core/project/config-files.ts";
import type { Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import type { ServicePart } from "./address.ts";
import { isSocketDirPrivate, socketPath } from "./address.ts";
import type { Job } from "./protocol.ts";
import type { Answer } from "./socket.ts";
import { ask } from "./socket.ts";

const CALLER_PATIENCE_MS = 3000;
/** Leaves a prompt's hook time to search the text index instead. */
const HOOKS_SEARCH_MS = 250;

/**
 * For bytecode, the engine's default would leave code that runs once a call in its interpreter for hours. Its optimizing compilers
 * cost tens of megabytes, and only the loops of a search gain by them.
 */
export const RUNTIME_OPTIONS: Record<ServicePart, Variables> = {
  hooks: { BUN_JSC_jitPolicyScale: "0.02", BUN_JSC_useDFGJIT: "0" },
  // Below that size, glibc keeps what the model's loading has freed.
  search: { BUN_JSC_jitPolicyScale: "0.1", MALLOC_MMAP_THRESHOLD_: "131072" },
};

/** From the main checkout, since its worktrees share the state that the service has open. */
export const settingsOf = (project: Project): Record<string, unknown> =>
  uncheckedSection({ ...project, root: project.mainRoot }, "service");

export const isEnabled = (project: Project): boolean => settingsOf(project).enabled !== false;

export async function send(socket: string, job: Job, patienceMs: number): Promise<Answer> {
  const environment = { variables: variables(), cwd: "/", parentPid: 0 };
  return (await isSocketDirPrivate())
    ? ask(socket, Promise.resolve(job), patienceMs, undefined, environment)
    : "absent";
}

export function spawnService(project: Project, part: ServicePart): Bun.Subprocess | undefined {
  if (!isEnabled(project)) return undefined;
  return spawnDetached("service", ["--project", project.mainRoot, "--part", part], {
    ...RUNTIME_OPTIONS[part],
    ...variables(),
  });
}

/** Waits for a service that has to be started, since the caller asked and its answer is the better one. */
export async function request(
  project: Project,
  part: ServicePart,
  job: Job,
  patienceMs: number,
): Promise<{ result: unknown } | undefined> {
  requireWanted();
  if (!isEnabled(project) || !hasState(project)) return undefined;
  let reply = await send(socketPath(part), job, patienceMs);
  const service = reply === "absent" ? spawnService(project, part) : undefined;
  for (const giveUpAt = Date.now() + patienceMs; service && reply === "absent" && Date.now() < giveUpAt; ) {
    // Once ours has ended, another won the race or none can start. One more try tells which.
    const hasEnded = service.exitCode !== null;
    await Bun.sleep(10);
    reply = await send(socketPath(part), job, patienceMs);
    if (hasEnded) break;
  }
  return typeof reply === "string" ? undefined : reply;
}

export const linkTo =
  (project: Project): ServiceLink =>
  async (operation, input, actor, at = project) =>
    isEnabled(project)
      ? request(at, "search", { kind: "operation", root: at.root, operation, input, actor }, CALLER_PATIENCE_MS)
      : undefined;

/** A hook waits for no start. `onAbsent` can see to that once the hook has answered. */
export const hookLinkTo =
  (project: Project, onAbsent: (at: Project) => void): ServiceLink =>
  async (operation, input, actor, at = project) => {
    const job: Job = { kind: "operation", root: at.root, operation, input, actor };
    const reply = isEnabled(project) ? await send(socketPath("search"), job, HOOKS_SEARCH_MS) : "declined";
    if (reply === "absent") onAbsent(at);
    return typeof reply === "string" ? undefined : reply;
  };
