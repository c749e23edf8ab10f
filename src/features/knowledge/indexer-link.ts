import { join } from "node:path";
import { variables } from "../../core/base/environment.ts";
import { spawnDetached } from "../../core/base/executable.ts";
import type { Project } from "../../core/project/project.ts";

/** Held by the indexer while it embeds. */
export const vectorLockPath = ({ dir }: { dir: string }): string => join(dir, "vectors.lock");

/** Safe at any time: one that finds nothing to do, or another at work, soon ends. */
export function startIndexer(project: Project, job = "knowledge"): Bun.Subprocess | undefined {
  // The service's setting would only make a bulk job compile more than it runs.
  const env = { ...variables(), BUN_JSC_jitPolicyScale: undefined };
  return spawnDetached("indexer", ["--project", project.root, "--job", job], env);
}

export const isRunning = (child: Bun.Subprocess | undefined): boolean => child?.exitCode === null && !child.signalCode;
