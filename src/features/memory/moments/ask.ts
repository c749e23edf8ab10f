import { statIfThere } from "../../../core/base/files.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Context } from "../../../core/operation/context.ts";
import { personalBeside } from "../../../core/project/personal.ts";
import { scalar } from "../../../core/store/database.ts";
import { OBSERVER } from "../record.ts";
import { MEMORY_STORE } from "../schema.ts";
import { openMemory } from "../store.ts";
import type { Choice } from "./choose.ts";

/** A project with no memories but observed ones has no use for the model. */
function hasOwnMemories({ project, resources }: Context): boolean {
  if (statIfThere(`${project.root}/.rutter/memories`)) return true;
  const isStored = sizeOf(`${project.stateDir}/${MEMORY_STORE.database.file}`) > 0;
  const sql = "SELECT 1 FROM memory WHERE author != ? LIMIT 1";
  return isStored && scalar(resources.use(openMemory).db, sql, OBSERVER) !== undefined;
}

/** Without any there is no use for the model. */
export const hasMemories = (context: Context): boolean =>
  hasOwnMemories(context) || personalBeside(context.project) !== undefined;

/** From the service that holds the model, or failing that from the text index. */
export async function choose(text: string, isFailure: boolean, context: Context): Promise<Choice[]> {
  if (!hasMemories(context)) return [];
  const input = { text, isFailure };
  const answer = await context.service?.("memory_choose", input, context.actor);
  return answer ? (answer.result as Choice[]) : (await import("./choose.ts")).chooseOperation.run(input, context);
}
