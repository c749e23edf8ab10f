import * as v from "valibot";
import { usageFailure } from "../../core/base/failure.ts";
import { type Context, Resources } from "../../core/operation/context.ts";
import { type Operation, parseInput, perform } from "../../core/operation/operation.ts";
import { findProject } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { inventory, transcriptsOf } from "../registry/components.ts";
import { requireSoundConfig } from "../registry/settings.ts";
import { linkTo } from "../service/client.ts";
import { FIXED_INPUT, type Name } from "./allowlist.ts";

const BodySchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.check((body) => !Array.isArray(body)),
  v.record(v.string(), v.unknown()),
);

/** The project is found and its stores are opened afresh, since a restore or a `git init` may have moved them. */
export async function call(operation: Operation, body: string, starter: Context): Promise<unknown> {
  const fields = v.safeParse(BodySchema, body);
  if (!fields.success) throw usageFailure("The body must be a JSON object.");
  const input = parseInput(operation, { ...fields.output, ...FIXED_INPUT[operation.name as Name] });
  const project = findProject(starter.project.root);
  if (!operation.ignoresConfig) await requireSoundConfig(project);
  using resources = new Resources(project);
  const { actor, agent, model } = starter;
  // The service would make the state.
  const service = hasState(project) ? linkTo(project) : undefined;
  // A change to a memory is made all the same. What it reads on the way is not counted as use.
  const context: Context = {
    project,
    resources,
    inventory,
    transcripts: transcriptsOf(project),
    actor,
    agent,
    model,
    service,
    surface: "cli",
    isLooking: true,
  };
  return await perform(operation, input, context);
}
