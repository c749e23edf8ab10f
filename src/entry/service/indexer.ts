import { setPriority } from "node:os";
import { flagValue } from "../../core/base/role-flags.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { logFailure } from "../../core/project/log.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { catchUp } from "../../core/retrieval/catch-up.ts";
import { explain } from "../../core/store/explain.ts";
import { inventory, loadFeatures, transcriptsOf } from "../registry/components.ts";

/** Runs a feature's own job. Without one, it fetches the model and embeds what waits, at low priority. */
export async function main(args: string[]): Promise<void> {
  let project: Project | undefined;
  try {
    project = findProject(flagValue(args, "project") ?? ".");
    using resources = new Resources(project);
    const context: Context = {
      project,
      resources,
      inventory,
      transcripts: transcriptsOf(project),
      actor: "indexer",
      surface: "indexer",
    };
    const name = flagValue(args, "job") ?? "vectors";
    if (name === "upkeep") return await (await import("../backup/upkeep.ts")).keepUp(context);
    const features = name === "model" ? [] : await loadFeatures();
    const job = features.find(({ jobs = {} }) => Object.hasOwn(jobs, name))?.jobs?.[name];
    if (job) return await job(context);
    setPriority(19);
    await catchUp(
      project,
      features.flatMap((feature) => feature.index?.(context).db ?? []),
    );
  } catch (error) {
    if (project) logFailure(project, "indexer", error);
    console.error(explain(error).message);
    process.exit(1);
  }
}
