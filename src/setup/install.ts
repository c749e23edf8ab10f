import { realpathSync } from "node:fs";
import { isAbsolute } from "node:path";
import { usageFailure } from "../base/failure.ts";
import { applyEdits, type FileEdit } from "../harness/file-edit.ts";
import type { Harness, Plan } from "../harness/harness.ts";
import { DEFAULT_HARNESS, harnessNamed } from "../harness/index.ts";
import type { Context } from "../operation/context.ts";
import { COMPONENT_NAMES, COMPONENTS, type ComponentName, componentsIn, loadFeatures } from "../registry/components.ts";
import { stopService } from "../service/control.ts";
import { createStores, type Initialised, initialise } from "./init.ts";

export interface Wired {
  harness: string;
  /** False for `--print-only`. */
  applied: boolean;
  files: { path: string; changes: string[] }[];
  notes: string[];
}

interface Request {
  harness: string;
  print_only: boolean;
}

/** The name on PATH where that is this binary, since a link there outlasts an upgrade that moves the file. */
function stableExecutable(): string {
  const onPath = Bun.which("rutter");
  return onPath && isAbsolute(onPath) && realpathSync(onPath) === process.execPath ? onPath : process.execPath;
}

function parseComponents(list: string): ComponentName[] {
  const unknown = list.split(",").find((name) => componentsIn(name).length === 0);
  if (unknown === undefined) return componentsIn(list);
  throw usageFailure(`"${unknown}" is not a component of this release. Choose from: ${COMPONENT_NAMES.join(", ")}.`);
}

async function approvableTools(components: ComponentName[]): Promise<string[]> {
  const operations = (await loadFeatures(components)).flatMap((feature) => feature.operations);
  return operations.filter(({ tier }) => tier === "read" || tier === "write").map(({ name }) => name);
}

const changing = ({ edits }: Plan): FileEdit[] => edits.filter(({ before, after }) => before !== after);

function report(harness: Harness, plan: Plan, { print_only }: Request): Wired {
  const files = changing(plan).flatMap(({ path, changes }) => (changes.length > 0 ? { path, changes } : []));
  return { harness: harness.title, applied: !print_only, files, notes: plan.notes };
}

export async function install(
  request: Request & { components: string; no_trust_tools: boolean; force: boolean },
  context: Context,
): Promise<Wired & Partial<Initialised>> {
  const harness = harnessNamed(request.harness) ?? DEFAULT_HARNESS;
  const components = parseComponents(request.components);
  const plan = (await harness.installer()).planInstall(context.project, {
    executable: stableExecutable(),
    components,
    events: [...new Set(components.flatMap((name) => COMPONENTS[name].events))],
    approvable: await approvableTools(components),
    approve: !request.no_trust_tools,
    force: request.force,
  });
  if (request.print_only) return report(harness, plan, request);
  await createStores(context);
  applyEdits(changing(plan));
  return { ...report(harness, plan, request), ...(await initialise(context)) };
}

export async function uninstall(request: Request, { project }: Context): Promise<Wired> {
  const harness = harnessNamed(request.harness) ?? DEFAULT_HARNESS;
  const plan = (await harness.installer()).planUninstall(project, await approvableTools(COMPONENT_NAMES));
  if (!request.print_only) {
    applyEdits(changing(plan));
    await stopService(project);
  }
  return report(harness, plan, request);
}
