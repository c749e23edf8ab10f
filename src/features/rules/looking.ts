import { readText } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Rulebook } from "./model.ts";
import { rulebookOf } from "./rulebook.ts";

/** One who only looks may do so for hours, and must leave no state. So for them the rules are compiled afresh, and not kept. */
export async function rulebookFor({ project, isLooking }: Pick<Context, "project" | "isLooking">): Promise<Rulebook> {
  if (!isLooking) return rulebookOf(project);
  const [{ compile }, { declarationsOf }] = await Promise.all([import("./compile.ts"), import("./declarations.ts")]);
  return compile(declarationsOf(project, readText));
}
