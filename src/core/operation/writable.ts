import type { Database } from "bun:sqlite";
import type { Project } from "../project/project.ts";
import { ensureState } from "../project/state.ts";
import type { Context } from "./context.ts";

/** A store that was opened with no state to open is in memory, and is opened again once there is one. */
export function writable<Store extends { db: Database; close(): void }>(
  { project, resources }: Pick<Context, "project" | "resources">,
  open: (project: Project) => Store,
): Store {
  ensureState(project);
  if (resources.use(open).db.filename === ":memory:") resources.release(open);
  return resources.use(open);
}
