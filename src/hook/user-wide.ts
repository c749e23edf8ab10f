// A hook that is installed for all of a user's projects.
import { sizeOf } from "../base/stat.ts";
import type { Harness } from "../harness/harness.ts";
import { findProject } from "../project/project.ts";

/** False where the project has an install of its own, which is given the same payload. */
export async function isUsersTurn(harness: Harness, components: string, payload: unknown): Promise<boolean> {
  const { cwd, workspace_roots, hook_event_name } = Object(payload);
  try {
    const project = await findProject(harness.launchDir() ?? (cwd || workspace_roots?.[0] || "."));
    if (
      sizeOf(`${project.stateDir}/install-${harness.name}.json`) > 0 &&
      (await harness.installer()).inspect(project).hooks.length > 0
    )
      return false;
    if (!project.commonDir || !/^(?:sessionStart|agentSpawn)$/i.test(hook_event_name)) return true;
    const [{ createStores }, { componentsIn }, { Resources }] = await Promise.all([
      import("../setup/init.ts"),
      import("../registry/components.ts"),
      import("../operation/context.ts"),
    ]);
    using resources = new Resources(project);
    await createStores({ project, resources, actor: harness.name, surface: "hook" }, componentsIn(components));
  } catch {
    // The guard works without any state.
  }
  return true;
}
