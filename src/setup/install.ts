import { stableExecutable } from "../base/executable.ts";
import { usageFailure } from "../base/failure.ts";
import { applyEdits, type FileEdit } from "../harness/file-edit.ts";
import type { Harness, Plan, Wiring } from "../harness/harness.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../harness/index.ts";
import type { Subagent } from "../operation/component.ts";
import type { Context } from "../operation/context.ts";
import type { EventKind, ToolKind } from "../operation/events.ts";
import {
  COMPONENT_NAMES,
  COMPONENTS,
  type ComponentName,
  componentsIn,
  loadFeatures,
  probeToolOf,
} from "../registry/components.ts";
import { stopService } from "../service/control.ts";
import { createStores, type Initialised, initialise } from "./init.ts";
import { componentsOf } from "./installed.ts";

export interface Wired {
  harness: string;
  /** Those that are installed afterwards. */
  components: ComponentName[];
  /** False for `--print-only`. */
  applied: boolean;
  files: { path: string; changes: string[] }[];
  notes: string[];
}

interface Request {
  harness: string;
  components: string;
  print_only: boolean;
}

function parseComponents(given: string): ComponentName[] {
  const list = given.toLowerCase().replaceAll(" ", "");
  const unknown = list.split(",").find((name) => componentsIn(name).length === 0);
  if (unknown === undefined) return componentsIn(list);
  throw usageFailure(
    `"${unknown}" is not a component of this release. Choose from: ${COMPONENT_NAMES.join(", ")}, both, all.`,
  );
}

async function approvableTools(components: ComponentName[]): Promise<string[]> {
  const operations = (await loadFeatures(components)).flatMap((feature) => feature.operations);
  return operations.filter(({ tier, mode }) => !mode && (tier === "read" || tier === "write")).map(({ name }) => name);
}

const changing = ({ edits }: Plan): FileEdit[] => edits.filter(({ before, after }) => before !== after);

function report(harness: Harness, plan: Plan, { print_only }: Request, components: ComponentName[]): Wired {
  const files = changing(plan).flatMap(({ path, changes }) => (changes.length > 0 ? { path, changes } : []));
  return { harness: harness.title, components, applied: !print_only, files, notes: plan.notes };
}

const searches = (components: ComponentName[]): boolean => components.some((name) => COMPONENTS[name].usesService);

async function subagentsOf(components: ComponentName[]): Promise<Subagent[]> {
  return (await Promise.all((await loadFeatures(components)).map((feature) => feature.subagents?.() ?? []))).flat();
}

async function wiringFor(
  components: ComponentName[],
): Promise<Omit<Wiring, "executable" | "approve" | "withdraw" | "force">> {
  return {
    components,
    events: components.flatMap((name): EventKind[] => COMPONENTS[name].events),
    tools: components.flatMap((name): ToolKind[] => COMPONENTS[name].tools),
    serves: probeToolOf(components) !== undefined,
    subagents: await subagentsOf(components),
  };
}

/** Adds to the components that are there. */
export async function install(
  request: Request & { no_trust_tools: boolean; force: boolean; model?: string },
  context: Context,
): Promise<Wired & Partial<Initialised>> {
  const harness = harnessNamed(request.harness) ?? DEFAULT_HARNESS;
  const installer = await harness.installer();
  const asked = parseComponents(request.components);
  const components = componentsIn([...asked, ...componentsOf(installer.inspect(context.project))].join());
  if (request.model && !searches(components))
    throw usageFailure("--model is for memory's consolidator. Install memory too.");
  const plan = installer.planInstall(context.project, {
    ...(await wiringFor(components)),
    model: request.model,
    executable: stableExecutable(),
    approve: request.no_trust_tools ? [] : await approvableTools(asked),
    withdraw: request.no_trust_tools ? await approvableTools(components) : [],
    force: request.force,
  });
  const result = report(harness, plan, request, components);
  if (request.print_only) return result;
  await createStores(context, components);
  applyEdits(changing(plan));
  return searches(components) ? { ...result, ...(await initialise(context)) } : result;
}

export async function uninstall(request: Request, { project }: Context): Promise<Wired> {
  const harness = harnessNamed(request.harness) ?? DEFAULT_HARNESS;
  const installer = await harness.installer();
  const installed = installer.inspect(project);
  const leaving = parseComponents(request.components);
  const staying = componentsOf(installed).filter((name) => !leaving.includes(name));
  const withdraw = await approvableTools(leaving);
  // What stays keeps the binary that it has, and was let past any obstacle when it was installed.
  const executable = installed.hooks[0]?.command[0] ?? stableExecutable();
  const wiring = { ...(await wiringFor(staying)), executable, approve: [], withdraw, force: true };
  const plan =
    staying.length > 0
      ? { ...installer.planInstall(project, wiring, await subagentsOf(leaving)), notes: [] }
      : installer.planUninstall(project, withdraw, await subagentsOf(COMPONENT_NAMES));
  const result = report(harness, plan, request, staying);
  if (request.print_only) return result;
  applyEdits(changing(plan));
  for (const feature of await loadFeatures(leaving)) result.files.push(...((await feature.unwire?.(project)) ?? []));
  if (!searches(staying)) await stopService(project);
  return result;
}
