import { flagValue } from "../base/role-flags.ts";
import { harnessNamed } from "../harness/index.ts";
import { type Context, Resources } from "../operation/context.ts";
import type { HookEvent, Outcome } from "../operation/events.ts";
import { findProject, type Project } from "../project/project.ts";
import { COMPONENTS, type ComponentName, componentsIn } from "../registry/components.ts";
import { HOOK_PATIENCE, linkTo } from "../service/client.ts";

/** The one moment at which a hook tells the person what is being ignored. */
async function configNotice(project: Project): Promise<Outcome | undefined> {
  const { errors, warnings } = await (await import("../registry/settings.ts")).reviewProject(project);
  const lines = [...errors, ...warnings].slice(0, 5);
  return lines.length > 0 ? { notice: `Rutter: ${lines.join(" ")}` } : undefined;
}

async function noteCaller(context: Context, callId: string): Promise<undefined> {
  (await import("../operation/callers.ts")).noteCaller(context, callId);
}

async function log(project: Project, where: string, error: unknown): Promise<undefined> {
  (await import("../project/log.ts")).logFailure(project, `hook ${where}`, error);
}

/** One step's failure leaves the others' outcomes standing. */
async function handle(event: HookEvent, components: ComponentName[], context: Context): Promise<Outcome> {
  const steps: Promise<Outcome | undefined>[] = components.map(async (name) =>
    (await COMPONENTS[name].hooks()).onEvent(event, context),
  );
  if (event.kind === "session-start") steps.push(configNotice(context.project));
  if (event.kind === "before-tool" && event.isRutterTool && event.callId) steps.push(noteCaller(context, event.callId));
  const outcomes = await Promise.all(
    steps.map((step) => step.catch((error) => log(context.project, event.kind, error))),
  );
  const joined = (part: keyof Outcome): string | undefined =>
    outcomes.flatMap((outcome) => outcome?.[part] ?? []).join("\n") || undefined;
  return { context: joined("context"), notice: joined("notice") };
}

/** Always ends with status 0: any other would block the turn or show an error in it. */
export async function runHook(args: string[], defaultComponents: string, payload: Promise<Uint8Array>): Promise<void> {
  const harness = harnessNamed(flagValue(args, "harness"));
  const projectAt = (cwd: string): Promise<Project> =>
    findProject(flagValue(args, "project") ?? harness?.launchDir() ?? cwd);
  try {
    const call = harness?.readHook(JSON.parse(new TextDecoder().decode(await payload)));
    if (harness && call) {
      const project = await projectAt(call.cwd);
      using resources = new Resources(project);
      const service = linkTo(project, HOOK_PATIENCE);
      const components = componentsIn(flagValue(args, "components") ?? defaultComponents);
      const outcome = await handle(call.event, components, {
        project,
        resources,
        service,
        actor: call.actor,
        surface: "hook",
      });
      const output = harness.writeHook(call.event, outcome);
      if (output) await Bun.write(Bun.stdout, `${output}\n`);
    }
  } catch (error) {
    await projectAt(".").then(
      (project) => log(project, "input", error),
      () => {},
    );
  }
  process.exit(0);
}
