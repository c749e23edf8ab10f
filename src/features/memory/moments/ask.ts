import { statIfThere } from "../../../core/base/files.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Context } from "../../../core/operation/context.ts";
import { scalar } from "../../../core/store/database.ts";
import { OBSERVER } from "../record.ts";
import { MEMORY_STORE } from "../schema.ts";
import { openMemory } from "../store.ts";
import type { Choice } from "./choose.ts";

/** A project with no memories but observed ones has no use for the model. */
export function hasMemories({ project, resources }: Context): boolean {
  if (statIfThere(`${project.root}/.rutter/memories`)) return true;
  const isStored = sizeOf(`${project.stateDir}/${MEMORY_STORE.database.file}`) > 0;
  const sql = "SELECT 1 FROM memory WHERE author != ? LIMIT 1";
  return isStored && scalar(resources.use(openMemory).db, sql, OBSERVER) !== undefined;
}

/** From the service that holds the model, or failing that from the text index. */
export async function choose(text: string, isFailure: boolean, context: Context): Promise<Choice[]> {
  if (!hasMemories(context)) return [];
  const answer = await context.service?.("memory_choose", { text, isFailure }, context.actor);
  const chosen = answer
    ? (answer.result as Choice[])
    : await (await import("./choose.ts")).chooseHere(text, isFailure, context);
  // An observed lesson comes with its own command or error, and not with words that resemble them.
  return chosen.filter(({ id }) => context.resources.use(openMemory).get(id)?.author !== OBSERVER);
}
