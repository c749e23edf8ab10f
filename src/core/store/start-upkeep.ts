// Starts the upkeep, which makes the daily copy and trims the state, in a process of its own.
import { variables } from "../base/environment.ts";
import { spawnDetached } from "../base/executable.ts";
import { statIfThere, writeAtomically } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { hasState } from "../project/state.ts";

const HOUR_MS = 60 * 60 * 1000;

/** Given a cause, at most once an hour for that cause, so that an install does not put off the copy of the first memory. */
export function startUpkeep(project: Project, cause?: string): void {
  // The doctor's trial of a hook, and the demo, leave nothing behind.
  if (variables().RUTTER_TRIAL || process.env.RUTTER_NO_UPKEEP) return;
  const stamp = `${project.stateDir}/upkeep/${cause ?? "last"}`;
  try {
    if ((cause && Math.abs(Date.now() - (statIfThere(stamp)?.mtimeMs ?? 0)) < HOUR_MS) || !hasState(project)) return;
    writeAtomically(stamp, "", 0o600, false);
    spawnDetached("indexer", ["--project", project.mainRoot, "--job", "upkeep"]);
  } catch {
    // The state is read-only.
  }
}
