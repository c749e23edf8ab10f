import { flagValue } from "../../core/base/role-flags.ts";
import { sizeOf } from "../../core/base/stat.ts";
import type { Project } from "../../core/project/project.ts";
import { allWorktreesFolder, worktreesFolder } from "../../core/worktree/linked.ts";
import type { Harness, Installed, Site } from "../../harness/harness.ts";
import { DEFAULT_HARNESS, HARNESSES } from "../../harness/index.ts";
import { type ComponentName, componentsIn, notedComponents } from "../registry/components.ts";
import { userSite } from "./sites.ts";

/** The settings files say what is installed. */
export function componentsOf({ hooks, server = [] }: Installed): ComponentName[] {
  const commands = [...hooks.map(({ command }) => command), server];
  return componentsIn(commands.map((command) => flagValue(command, "components")).join(","));
}

/** The folder outside the project that an agent needs for these components. */
export function worktreesFor(components: ComponentName[], site: Site): string | undefined {
  if (!components.includes("tasks")) return undefined;
  return site.isUsers ? allWorktreesFolder() : worktreesFolder(site);
}

/** One whose settings cannot be read counts if an install has left its record, so that the fault is reported. */
export async function harnessesWiredAt(site: Site): Promise<Harness[]> {
  const wired: Harness[] = [];
  for (const harness of HARNESSES) {
    const installer = await harness.installer();
    try {
      if (componentsOf(installer.inspect(site)).length + notedComponents(site, harness).length > 0) wired.push(harness);
    } catch {
      if (sizeOf(`${site.stateDir}/install-${harness.name}.json`) > 0) wired.push(harness);
    }
  }
  return wired;
}

/** The project's installs, and the user's where the project has none of its own. With none, the default's absence is reported. */
export async function wiringsOf(project: Project): Promise<[Harness, Site][]> {
  const own = await harnessesWiredAt(project);
  const users = (await harnessesWiredAt(userSite())).filter((harness) => !own.includes(harness));
  const all = [
    ...own.map((harness): [Harness, Site] => [harness, project]),
    ...users.map((harness): [Harness, Site] => [harness, userSite()]),
  ];
  return all.length > 0 ? all : [[DEFAULT_HARNESS, project]];
}
