// A hook that is installed for all of a user's projects.
import { sizeOf } from "../../core/base/stat.ts";
import { findProject } from "../../core/project/project.ts";
import type { Harness } from "../../harness/harness.ts";
import { componentsIn } from "../registry/components.ts";

/** Without those of the project's own install, which is given the same payload. */
export async function usersComponents(harness: Harness, components: string, payload: unknown): Promise<string> {
  const { cwd, workspace_roots, hook_event_name } = Object(payload);
  let names = componentsIn(components);
  try {
    const project = await findProject(harness.launchDir() ?? (cwd || workspace_roots?.[0] || "."));
    if (sizeOf(`${project.stateDir}/install-${harness.name}.json`) > 0) {
      const own = (await import("../setup/installed.ts")).componentsOf((await harness.installer()).inspect(project));
      names = names.filter((name) => !own.includes(name));
    }
    if (project.commonDir && /^(?:sessionStart|agentSpawn)$/i.test(hook_event_name)) {
      const [{ createStores }, { Resources }] = await Promise.all([
        import("../setup/init.ts"),
        import("../../core/operation/context.ts"),
      ]);
      using resources = new Resources(project);
      await createStores({ project, resources, actor: harness.name, surface: "hook" }, names);
    }
  } catch {
    // The guard works without any state.
  }
  return names.join();
}
