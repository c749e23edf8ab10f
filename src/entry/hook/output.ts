// Loads as little as it can. An event that searches goes straight to the service, where all the code for it is already warm.

import { waitingForOutput } from "../../core/operation/after-output.ts";
import { findProject } from "../../core/project/project.ts";
import type { Harness } from "../../harness/harness.ts";
import { componentsIn } from "../registry/components.ts";
import { relayHook, spawnService } from "../service/client.ts";
import type { HookCall } from "../service/protocol.ts";
import type { Payload } from "./payload.ts";

/** Anything larger would bloat the service, and is answered here from the text index. */
const RELAY_LIMIT = 1024 * 1024;

export async function outputFor(
  harness: Harness,
  components: string,
  dir: string | undefined,
  { value: payload, bytes, error }: Payload,
): Promise<string> {
  if (error) throw error;
  const glance = harness.glance(payload);
  const { cwd, event, action, actor } = glance;
  const names = componentsIn(components);
  const isSearch =
    names.includes("memory") && (event === "prompt" || event === "shell-failed" || action?.kind === "delegate");
  const project = await findProject(dir || cwd);
  const call: HookCall = { harness: harness.name, components, payload, isTrial: process.env.RUTTER_TRIAL === "1" };
  const others = isSearch ? names.filter((name) => name !== "memory") : [];
  const concernsOthers = async (): Promise<boolean> =>
    (others.includes("evidence") &&
      (await (await import("../../features/evidence/lookout.ts")).mayLockOnPrompt(project, actor))) ||
    (others.includes("tasks") && (await import("../../features/tasks/lookout.ts")).concernsPrompt(glance, project));
  // A guard must not be cut short by the service's deadline, nor judge by its environment.
  if (event === "prompt" ? await concernsOthers() : others.length > 0)
    call.earlier = await (await import("./answer.ts")).outcomesHere({ ...call, components: others.join() }, project);
  if (isSearch) call.components = "memory";
  const reply = isSearch && bytes <= RELAY_LIMIT ? await relayHook(project, call) : undefined;
  if (typeof reply === "object") return String(reply.result);
  const output = await (await import("./answer.ts")).answerHere(call, project);
  // Last, so that its start does not compete with this answer.
  if (reply === "absent") spawnService(project);
  return output;
}

export async function logInputFailure(dir: string | undefined, error: unknown): Promise<void> {
  const { logFailure } = await import("../../core/project/log.ts");
  await findProject(dir ?? ".").then(
    (project) => logFailure(project, "hook input", error),
    () => {},
  );
}

/** Always ends with status 0: any other would block the turn or show an error in it. */
export async function answer(
  harness: Harness | undefined,
  components: string,
  dir: string | undefined,
  payload: Payload,
): Promise<void> {
  try {
    const output = harness && (await outputFor(harness, components, dir, payload));
    // Unlike console.log, this fails when nobody is left to read it.
    if (output && waitingForOutput.length > 0) await Bun.write(Bun.stdout, `${output}\n`);
    else if (output) console.log(output);
    for (const step of waitingForOutput) step(output ?? "");
  } catch (error) {
    await logInputFailure(dir, error);
  }
  process.exit(0);
}
