// `preflight` and the report have other things to say, so each spends less than a question of its own may.
import type { Context } from "../../../core/operation/context.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Files } from "../../../core/worktree/listing.ts";
import { Codebase } from "./codebase.ts";
import { BUDGET, Graph } from "./graph.ts";
import { type Impact, impactOf, impactOfFiles } from "./impact.ts";

/** Of the files as wholes, or where they have changed, of the definitions that did. */
export async function impactOn(
  context: Context,
  files: Files,
  subject: { paths: string[] } | { changes: FileChange[] },
  limit: number,
): Promise<Impact | undefined> {
  const paths = "paths" in subject ? subject.paths : subject.changes.map(({ path }) => path);
  if (!paths.some(parserFor)) return undefined;
  const graph = new Graph(await Codebase.of(context, files), BUDGET / 8);
  return "paths" in subject ? impactOfFiles(graph, paths, limit) : impactOf(graph, subject.changes, limit);
}
