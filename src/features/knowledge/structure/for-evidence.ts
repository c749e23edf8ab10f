// `preflight` and the report have other things to say, so each spends less than a question of its own may.
import type { Context } from "../../../core/operation/context.ts";
import { canParse } from "../../../core/syntax/ast-grep.ts";
import { parserFor } from "../../../core/syntax/languages/index.ts";
import type { FileChange } from "../../../core/worktree/change.ts";
import type { Files } from "../../../core/worktree/listing.ts";
import { Codebase } from "./codebase.ts";
import { Graph } from "./graph.ts";
import { type Impact, impactOf, impactOfFiles } from "./impact.ts";

/** To read more files than this for their words is left to `rutter structure`. */
const UNFILTERED_LIMIT = 2000;

/** The characters that may be parsed for someone who waits, and for a document that is read later. */
const BUDGETS = { quick: 250_000, thorough: 2_000_000 };

/** Of the files as wholes, or where they have changed, of the definitions that did. Undefined where it is not cheap. */
export async function impactOn(
  context: Context,
  files: Files,
  subject: { paths: string[] } | { changes: FileChange[] },
  limit: number,
  effort: keyof typeof BUDGETS = "quick",
): Promise<Impact | undefined> {
  const paths = "paths" in subject ? subject.paths : subject.changes.map(({ path }) => path);
  if (!paths.some(parserFor)) return undefined;
  const code = await Codebase.of(context, files);
  if (code.unfiltered > UNFILTERED_LIMIT || !canParse()) return undefined;
  const graph = new Graph(code, BUDGETS[effort]);
  return "paths" in subject ? impactOfFiles(graph, paths, limit) : impactOf(graph, subject.changes, limit);
}
