import { setPriority } from "node:os";
import { flagValue } from "../base/role-flags.ts";
import { Resources } from "../operation/context.ts";
import { findProject } from "../project/project.ts";
import { loadFeatures } from "../registry/components.ts";
import { catchUp } from "../retrieval/catch-up.ts";
import { explain } from "../store/explain.ts";

/** Fetches the model and embeds what waits, at low priority, then ends. */
export async function main(args: string[]): Promise<void> {
  try {
    setPriority(19);
    const project = await findProject(flagValue(args, "project") ?? ".");
    using resources = new Resources(project);
    const features = flagValue(args, "job") === "model" ? [] : await loadFeatures();
    await catchUp(
      project,
      features.flatMap(
        (feature) => feature.index?.({ project, resources, actor: "indexer", surface: "service" }).db ?? [],
      ),
    );
  } catch (error) {
    console.error(explain(error).message);
    process.exit(1);
  }
}
