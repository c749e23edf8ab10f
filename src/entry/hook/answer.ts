// From a hook's payload to its output. This runs in the service, or in the hook's own process.

import { handOver, isHandedOver, variables } from "../../core/base/environment.ts";
import { Failure } from "../../core/base/failure.ts";
import { flagValue } from "../../core/base/role-flags.ts";
import { callerNotes } from "../../core/call/callers.ts";
import type { HookEvent } from "../../core/call/event.ts";
import { Facts } from "../../core/call/facts.ts";
import { settle } from "../../core/decision/pipeline.ts";
import { decideAll } from "../../core/decision/verdict.ts";
import type { Resources } from "../../core/operation/context.ts";
import { logFailure } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { findProject } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { kindOf } from "../../core/shell/disk.ts";
import type { Harness, Output } from "../../harness/harness.ts";
import { DEFAULT_HARNESS, harnessNamed, senderOf } from "../../harness/index.ts";
import type { Fields } from "../../harness/payload.ts";
import type { ComponentName } from "../registry/components.ts";
import {
  componentsIn,
  decidersOf,
  inventory,
  judgeWants,
  notedComponents,
  transcriptsOf,
} from "../registry/components.ts";
import { hookLinkTo, spawnService } from "../service/client.ts";
import type { HookCall } from "../service/protocol.ts";
import { userSite } from "../setup/sites.ts";

export interface Host {
  /** The stores to use, which the host closes. */
  enter(project: Project, actor: string): Promise<Resources>;
  /** Whether the harness has been given it. */
  deliver(output: Output): Promise<boolean>;
}

/** The doctor is firing this hook. */
export const isTrial = (): boolean => variables().RUTTER_TRIAL === "1";

/** Stands for a payload too large to read. Only a guard has a use for it, and asks. */
const UNREADABLE: HookEvent = {
  kind: "before-tool",
  actor: "unknown",
  cwd: ".",
  call: { tools: [], actions: [{ kind: "unreadable", why: "it is over 32 MiB" }], input: undefined },
};

function projectAt([first = ".", ...others]: string[]): Project {
  const launched = findProject(first);
  const other = launched.commonDir || hasState(launched) ? undefined : others.find((dir) => kindOf(dir));
  return other ? findProject(other) : launched;
}

/** A hook that was given no arguments works as the project's install does. */
function componentsFor({ role, args }: HookCall, harness: Harness, project: Project): ComponentName[] {
  const given = flagValue(args, "components");
  const own = given !== undefined && flagValue(args, "scope") !== "user" ? [] : notedComponents(project, harness);
  // Where a project has an install of its own, that one is given the same payload.
  if (given !== undefined) return componentsIn(given).filter((name) => !own.includes(name));
  if (harness.runsOthersHooks && flagValue(args, "harness") === undefined) {
    const answered = [...own, ...notedComponents(userSite(), harness)];
    return notedComponents(project, DEFAULT_HARNESS).filter((name) => !answered.includes(name));
  }
  return own.length > 0 && args.length === 0 ? own : [role === "guard" ? "guards" : "memory"];
}

async function run(call: HookCall, host: Host, onProject: (project: Project) => void): Promise<void> {
  const payload: Fields = Object(JSON.parse(call.payload ?? "{}"));
  const [named, sender] = [flagValue(call.args, "harness"), senderOf(payload)];
  // Copilot leaves the name out of one event.
  if (call.payload !== null && typeof payload.hook_event_name !== "string" && sender === DEFAULT_HARNESS)
    throw new Failure("no_event", "It names no event.");
  const harness = named === undefined ? sender : harnessNamed(named);
  // A harness that runs another's hooks has its own too.
  if (!harness || (sender.runsOthersHooks && sender !== harness)) return;
  const hooks = await harness.hooks();
  const event = call.payload === null ? UNREADABLE : hooks.read(payload);
  if (!event) return;

  const folder = flagValue(call.args, "project");
  const project = projectAt(folder ? [folder] : hooks.launchDirs(payload));
  onProject(project);
  const components = componentsFor(call, harness, project);
  if (components.length === 0) return;
  const resources = await host.enter(project, event.actor);
  let needsSearch: Project | undefined;
  const service = hookLinkTo(project, (at) => {
    if (hasState(at)) needsSearch ??= at;
  });
  const place = {
    project,
    resources,
    inventory,
    transcripts: transcriptsOf(project),
    service,
    surface: "hook",
    isTrial: isTrial(),
  } as const;
  using facts = new Facts(event, place, components.join(), call.delivery);
  // Whoever needs the files meets the same fault.
  await facts.lookAhead().catch(() => {});
  const deciders = [...(await decidersOf(components)), callerNotes];
  if (!("call" in event || event.kind === "prompt"))
    deciders.push(
      await (await import("./session.ts")).sessionDecider(components, flagValue(call.args, "scope") === "user", facts),
    );

  let decisions = await decideAll(deciders, facts);
  if (!isHandedOver() && decisions.some(({ wants }) => wants))
    decisions = await (await import("../../core/decision/wants.ts")).withWantsJudged(decisions, judgeWants, facts);
  if (isHandedOver()) return;
  const { reply, record } = await settle(decisions, facts, hooks.capacityAt(event.kind, payload));
  if (await host.deliver(hooks.write(event, reply, payload))) await record();
  if (needsSearch && !place.isTrial) spawnService(needsSearch, "search");
}

export async function answer(call: HookCall, host: Host): Promise<void> {
  let project: Project | undefined;
  try {
    await run(call, host, (found) => {
      project = found;
    });
  } catch (error) {
    // The hook may fare better by itself, and if not, it logs why.
    handOver();
    logFailure(
      project ?? projectAt([flagValue(call.args, "project") ?? DEFAULT_HARNESS.launchDir?.() ?? "."]),
      "hook input",
      error,
    );
  }
}
