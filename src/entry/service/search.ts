// The part of the service that holds the model, once for all of a user's projects, and answers their searches.

import { Failure } from "../../core/base/failure.ts";
import type { Context, Resources } from "../../core/operation/context.ts";
import { parseInput } from "../../core/operation/operation.ts";
import { logFailure } from "../../core/project/log.ts";
import { findProject } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { requireWritable } from "../../core/store/database.ts";
import { inventory, loadFeatures, SEARCHING, transcriptsOf } from "../registry/components.ts";
import { holdsUnusedModel, ModelKeeper } from "./model-keeper.ts";
import type { Projects, ProjectWork } from "./projects.ts";
import type { Job, Reply } from "./protocol.ts";
import type { Connection, Handler } from "./server.ts";

const keepers = new WeakMap<Resources, ModelKeeper>();

async function open(context: Context): Promise<ProjectWork> {
  const { project, resources } = context;
  if (!hasState(project)) throw new Failure("no_store", `${project.root} has no store. Run \`rutter init\`.`);
  const indexes = (await loadFeatures(SEARCHING)).flatMap((feature) => feature.index?.(context) ?? []);
  // A store opened without writing is a snapshot, which a long-lived process must not serve.
  for (const { db } of indexes) requireWritable(db);
  // All that this writes is derived, so it need not wait for the disk.
  for (const { db } of indexes) db.run("PRAGMA synchronous = NORMAL");
  const keeper = new ModelKeeper(project, indexes);
  keepers.set(resources, keeper);
  await keeper.load();
  await keeper.keepUp();
  keeper.warmUp();
  return keeper;
}

async function run(job: Job & { kind: "operation" }, projects: Projects): Promise<{ result: unknown } | undefined> {
  const operation = (await loadFeatures(SEARCHING))
    .flatMap((feature) => feature.operations)
    .find(({ name, prefersService }) => prefersService && name === job.operation);
  if (!operation) return undefined;
  const project = findProject(job.root);
  const opened = await projects.open(project);
  using _use = opened.use();
  const { resources } = opened;
  const keeper = keepers.get(resources);
  await keeper?.keepUp();
  const context: Context = {
    project,
    resources,
    inventory,
    transcripts: transcriptsOf(project),
    actor: job.actor,
    surface: "service",
    embedder: keeper?.embedder,
    service: async (name, input, actor, at) =>
      at && hasState(at)
        ? run({ kind: "operation", root: at.root, operation: name, input, actor }, projects)
        : undefined,
  };
  try {
    return { result: await operation.run(parseInput(operation, job.input), context) };
  } catch (error) {
    if (!(error instanceof Failure)) logFailure(project, "service call", error);
    return undefined;
  }
}

async function work({ request: { job }, isClosed }: Connection, projects: Projects): Promise<Reply> {
  return (job.kind === "operation" && !isClosed && (await run(job, projects))) || "declined";
}

export const handler: Handler = { open, work, mustEnd: holdsUnusedModel };
