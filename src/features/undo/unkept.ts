import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { statOf } from "../../core/shell/disk.ts";
import { existingStore } from "./store.ts";

/** The worktree's uncommitted files that the last look could not keep, largest first, by their whole paths. */
export function unkeptIn(context: Context): { path: string; size: number; isOutput: boolean }[] {
  const { project } = context;
  const rows = bestEffort(project, "checkpoint", () =>
    existingStore(context)?.present(project.root, "content IS NULL ORDER BY size DESC"),
  );
  return (rows ?? [])
    .map(({ path, size, makers }) => ({ path: `${project.root}/${path}`, size, isOutput: makers !== "" }))
    .filter(({ path }) => statOf(path));
}
