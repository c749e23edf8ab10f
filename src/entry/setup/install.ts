import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { stableExecutable } from "../../core/base/executable.ts";
import { usageFailure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import type { EventKind, ToolKind } from "../../core/call/event.ts";
import type { Subagent } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import { addProjectBase } from "../../features/knowledge/index.ts";
import { applyEdits, type FileEdit } from "../../harness/file-edit.ts";
import type { Harness, Plan, Site, Wiring } from "../../harness/harness.ts";
import { HARNESSES } from "../../harness/index.ts";
import { noteComponents } from "../../harness/installed-note.ts";
import {
  COMPONENT_NAMES,
  COMPONENTS,
  type ComponentName,
  componentsIn,
  loadFeatures,
  notedComponents,
  probeToolOf,
} from "../registry/components.ts";
import { releaseProject } from "../service/control.ts";
import { createStores, type Initialised, initialise, offerBackup } from "./init.ts";
import { componentsOf, harnessesWiredAt, worktreesFor } from "./installed.ts";
import { type Learning, learn, offerLearning } from "./learn/learn.ts";
import { harnessesFor, userSite } from "./sites.ts";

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
  user: boolean;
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
  return {
    harness: harness.title,
    components,
    applied: !print_only,
    files,
    notes: [...plan.notes, ...(plan.kept ?? [])],
  };
}

const searches = (components: ComponentName[]): boolean => components.some((name) => COMPONENTS[name].usesService);

async function subagentsOf(components: ComponentName[]): Promise<Subagent[]> {
  return (await Promise.all((await loadFeatures(components)).map((feature) => feature.subagents?.() ?? []))).flat();
}

async function wiringFor(
  components: ComponentName[],
  site: Site,
): Promise<Omit<Wiring, "executable" | "approve" | "withdraw" | "force">> {
  return {
    components,
    events: components.flatMap((name): EventKind[] => COMPONENTS[name].events),
    tools: components.flatMap((name): ToolKind[] => COMPONENTS[name].tools),
    serves: probeToolOf(components) !== undefined,
    subagents: await subagentsOf(components),
    worktrees: worktreesFor(components, site),
  };
}

/** An agent passes over a folder in its settings that is not there when it starts. */
function makeWorktreesFolder({ worktrees }: Pick<Wiring, "worktrees">): void {
  if (worktrees) mkdirSync(worktrees, { recursive: true, mode: 0o700 });
}

function together(results: Wired[], { print_only }: Request): Wired {
  return {
    harness: new Intl.ListFormat("en-GB").format(results.map(({ harness }) => harness)),
    components: componentsIn(results.flatMap(({ components }) => components).join()),
    applied: !print_only,
    files: results.flatMap(({ files }) => files),
    notes: results.flatMap(({ notes }) => notes),
  };
}

type InstallRequest = Request &
  Pick<Wiring, "force" | "model" | "agent" | "format"> & { no_trust_tools: boolean; learn: boolean };

export type Installed = Wired &
  Partial<Initialised> & { searchable?: Awaited<ReturnType<typeof addProjectBase>>; learning?: Learning };

/** Adds to the components that are there. */
async function planFor(harness: Harness, site: Site, request: InstallRequest): Promise<[Plan, ComponentName[]]> {
  const { model, force, format, no_trust_tools } = request;
  const installer = await harness.installer();
  const asked = parseComponents(request.components);
  const components = componentsIn([...asked, ...componentsOf(installer.inspect(site))].join());
  if (model && !searches(components)) throw usageFailure("--model is for memory's consolidator. Install memory too.");
  if (request.learn && !searches(components)) throw usageFailure("--learn is for memory. Install memory too.");
  const agent =
    request.agent &&
    resolve(/[/.]/.test(request.agent) ? request.agent : `${site.root}/.kiro/agents/${request.agent}.json`);
  if (agent && !(agent.endsWith(".json") && statIfThere(agent)))
    throw usageFailure(`${agent} is no agent's JSON file.`);
  const wiring: Wiring = {
    ...(await wiringFor(components, site)),
    ...{ model, force, format, agent },
    executable: stableExecutable(),
    approve: no_trust_tools ? [] : await approvableTools(asked),
    withdraw: no_trust_tools ? await approvableTools(components) : [],
  };
  return [installer.planInstall(site, wiring), components];
}

export async function install(request: InstallRequest, context: Context): Promise<Installed> {
  const site = request.user ? userSite() : context.project;
  if ((request.agent || request.format) && request.harness !== "kiro")
    throw usageFailure("--agent and --format go with --harness kiro.");
  if (request.format && !request.agent) throw usageFailure("--format is for the file that --agent names.");
  const harnesses = harnessesFor(request.harness, site, !request.print_only);
  if (harnesses.length === 0) throw usageFailure("No agent was chosen, so nothing was installed.");
  if (request.model && harnesses.length > 1)
    throw usageFailure("Each agent names its models in its own way. Say whose --model is, with --harness.");
  // Any refusal comes before any write. The plans share files, so each is made again when its turn comes.
  const results: Wired[] = [];
  for (const harness of harnesses) {
    const [plan, components] = await planFor(harness, site, request);
    results.push(report(harness, plan, request, components));
  }
  const result = together(results, request);
  const hasProject = !request.user || context.project.commonDir !== undefined;
  if (request.learn && !hasProject) throw usageFailure("--learn needs a project. Run it in a repository.");
  if (request.print_only) return result;
  if (hasProject) await createStores(context, result.components);
  makeWorktreesFolder(await wiringFor(result.components, site));
  for (const harness of harnesses) {
    const [plan, components] = await planFor(harness, site, request);
    applyEdits(changing(plan));
    noteComponents(site, harness, components);
  }
  if (!hasProject) return result;
  if (!searches(result.components)) return { ...result, backup: await offerBackup(context) };
  const initialised = { ...(await initialise(context)), backup: await offerBackup(context) };
  // After the backup, which would replace both.
  const searchable = request.user ? undefined : await addProjectBase(context);
  return {
    ...result,
    ...initialised,
    searchable,
    learning: await (request.learn ? learn(context, true) : offerLearning(context)),
  };
}

/** The edits that bring back whatever an install of these components lacks. Tools are approved no further than they are. */
export async function rewire(harness: Harness, site: Site): Promise<FileEdit[]> {
  const installer = await harness.installer();
  const wired = componentsOf(installer.inspect(site));
  const components = wired.length > 0 ? wired : notedComponents(site, harness);
  if (components.length === 0) return [];
  const wiring = { ...(await wiringFor(components, site)), approve: [], withdraw: [], force: false };
  makeWorktreesFolder(wiring);
  return changing(installer.planInstall(site, { ...wiring, executable: stableExecutable() }));
}

async function removeFrom(harness: Harness, site: Site, request: Request): Promise<Wired> {
  const installer = await harness.installer();
  const installed = installer.inspect(site);
  const leaving = parseComponents(request.components);
  const staying = componentsOf(installed).filter((name) => !leaving.includes(name));
  const withdraw = await approvableTools(leaving);
  // What stays keeps the binary that it has, and was let past any obstacle when it was installed.
  const executable = installed.hooks[0]?.command[0] ?? stableExecutable();
  const wiring = { ...(await wiringFor(staying, site)), executable, approve: [], withdraw, force: true };
  const plan =
    staying.length > 0
      ? { ...installer.planInstall(site, wiring, await subagentsOf(leaving)), notes: [] }
      : installer.planUninstall(site, withdraw, await subagentsOf(COMPONENT_NAMES));
  if (!request.print_only) {
    applyEdits(changing(plan));
    noteComponents(site, harness, staying);
  }
  return report(harness, plan, request, staying);
}

export async function uninstall(request: Request, { project }: Context): Promise<Wired> {
  const site = request.user ? userSite() : project;
  const wired = await harnessesWiredAt(site);
  const named = HARNESSES.filter(({ name }) => name === request.harness);
  const harnesses = [named, wired].find((some) => some.length > 0) ?? HARNESSES.slice(0, 1);
  const results: Wired[] = [];
  for (const harness of harnesses) results.push(await removeFrom(harness, site, request));
  const result = together(results, request);
  if (request.print_only || request.user) return result;
  const others = await Promise.all(
    wired.map(async (harness) => componentsOf((await harness.installer()).inspect(site))),
  );
  const gone = parseComponents(request.components).filter((name) => !others.flat().includes(name));
  for (const feature of await loadFeatures(gone)) result.files.push(...((await feature.unwire?.(project)) ?? []));
  await releaseProject(project);
  return result;
}
