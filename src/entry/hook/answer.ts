import { type Context, Resources } from "../../core/operation/context.ts";
import { type HookEvent, mayRunRutter, type Outcome, type ToolUse } from "../../core/operation/events.ts";
import { combined } from "../../core/operation/outcomes.ts";
import type { Project } from "../../core/project/project.ts";
import { harnessNamed } from "../../harness/index.ts";
import { COMPONENTS, type ComponentName, componentsIn, featuresOf, loadFeatures } from "../registry/components.ts";
import { warmService } from "../service/client.ts";
import type { HookCall } from "../service/protocol.ts";

/** The one moment at which a hook tells the person what is broken or ignored. */
async function startNotice(context: Context, components: ComponentName[]): Promise<Outcome | undefined> {
  const { errors, warnings } = await (await import("../registry/settings.ts")).reviewProject(context);
  for (const feature of await loadFeatures(components)) {
    try {
      feature.index?.(context);
    } catch (error) {
      errors.unshift((await import("../../core/store/explain.ts")).explain(error, context.project.stateDir).message);
    }
  }
  const lines = [...errors, ...warnings].slice(0, 5);
  return lines.length > 0 ? { notice: `Rutter: ${lines.join(" ")}` } : undefined;
}

async function noteCaller(context: Context, callId: string, cwd: string): Promise<undefined> {
  (await import("../../core/operation/callers.ts")).noteCaller(context, callId, cwd);
}

async function noteShellCall(context: Context, event: HookEvent & ToolUse, callId: string): Promise<undefined> {
  const action =
    event.kind === "before-tool"
      ? event.action
      : "command" in event
        ? ({ kind: "shell", command: event.command } as const)
        : undefined;
  if (action?.kind !== "shell" || !mayRunRutter(action) || (event.kind === "after-shell" && !event.hasEnded)) return;
  const call = event.kind === "before-tool" ? { command: action.command, cwd: event.cwd } : undefined;
  (await import("../../core/operation/shell-callers.ts")).noteShellCall(context, callId, call);
}

/** Stands for a payload too large to read. Only a guard has a use for it, and asks. */
const UNREADABLE: { event: HookEvent; actor: string; agent?: string; model?: string } = {
  event: {
    kind: "before-tool",
    tool: "",
    callId: undefined,
    isRutterTool: false,
    turn: "",
    cwd: ".",
    scratchDirs: [],
    action: { kind: "unreadable", why: "it is over 32 MiB" },
  },
  actor: "unknown",
};

type Place = Omit<Context, "actor" | "surface">;

/** One step's failure spares the rest. */
async function outcomesOf(call: HookCall, place: Place): Promise<{ event?: HookEvent; outcomes: Outcome[] }> {
  const read =
    call.payload === undefined ? UNREADABLE : (await harnessNamed(call.harness)?.hooks())?.read(call.payload);
  if (!read) return { outcomes: [] };
  const { event, actor, agent, model } = read;
  const context: Context = {
    ...place,
    actor,
    agent,
    model,
    surface: "hook",
    isTrial: call.isTrial,
  };
  const components = componentsIn(call.components);

  const steps = featuresOf(components).map(async (feature) => (await feature.hooks()).onEvent(event, context));
  if (event.kind === "session-start") {
    if (components.some((name) => COMPONENTS[name].usesService)) steps.push(warmService(context.project));
    steps.push(startNotice(context, components));
  }
  if (event.kind === "before-tool" && event.isRutterTool && event.callId)
    steps.push(noteCaller(context, event.callId, event.cwd));
  if ("tool" in event && event.callId) steps.push(noteShellCall(context, event, event.callId));

  const outcomes = [...(call.earlier ?? [])];
  for (const step of await Promise.allSettled(steps)) {
    if (step.status === "rejected")
      (await import("../../core/project/log.ts")).logFailure(context.project, `hook ${event.kind}`, step.reason);
    else if (step.value) outcomes.push(step.value);
  }
  if (["session-start", "turn-end", "session-end"].includes(event.kind))
    (await import("../../core/store/upkeep-link.ts")).startUpkeep(
      context.project,
      event.kind === "session-end" ? undefined : "session",
    );
  return { event, outcomes };
}

/** What the hook prints. Runs in the service or in the hook's own process. */
export async function answerHook(call: HookCall, place: Place): Promise<string> {
  const { event, outcomes } = await outcomesOf(call, place);
  const hooks = await harnessNamed(call.harness)?.hooks();
  return event && hooks ? hooks.write(event, combined(outcomes)) : "";
}

export async function answerHere(call: HookCall, project: Project): Promise<string> {
  using resources = new Resources(project);
  return await answerHook(call, { project, resources });
}

export async function outcomesHere(call: HookCall, project: Project): Promise<Outcome[]> {
  using resources = new Resources(project);
  return (await outcomesOf(call, { project, resources })).outcomes;
}
