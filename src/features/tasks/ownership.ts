// Who may change a file.
import { dirname } from "node:path";
import { fits } from "../../core/base/globs.ts";
import { type Project, pathIn, worktreeAt } from "../../core/project/project.ts";
import { kindOf } from "../../core/shell/disk.ts";
import type { Lease } from "./board.ts";
import { sharedIn } from "./shared-paths.ts";

export interface Spot {
  root: string;
  /** From that root. */
  path: string;
}

export interface Violation extends Spot {
  why: "owned" | "their-worktree" | "other-worktree" | "out-of-scope";
  lease: Lease;
}

/** Undefined for a real path that lies in none of the project's worktrees, or in git's own folder. */
export async function spotOf(real: string, project: Project): Promise<Spot | undefined> {
  let folder = real;
  while (kindOf(folder) !== "folder" && folder !== dirname(folder)) folder = dirname(folder);
  const { root } = worktreeAt(project, folder);
  const path = pathIn(root, real);
  return path === undefined ? undefined : { root, path };
}

export const othersThan = (held: Lease[], live: Lease[]): Lease[] =>
  live.filter((lease) => !held.some(({ id }) => id === lease.id));

/** A task with no scope may change whatever is no other's. An agent with no task is bound by the same. */
export function violationAt(spot: Spot, held: Lease[], live: Lease[], project: Project): Violation | undefined {
  const { root, path } = spot;
  const here = held.filter(({ workspace }) => workspace === root);
  if (here.some(({ globs }) => fits(path, globs))) return undefined;
  const others = othersThan(held, live);
  const found: [Violation["why"], Lease | undefined][] = [
    ["owned", others.find(({ globs }) => fits(path, globs))],
    ["their-worktree", here[0] ? undefined : others.find(({ isolated, workspace }) => isolated && workspace === root)],
    ["other-worktree", here[0] ? undefined : held[0]],
    ["out-of-scope", here.every(({ globs }) => globs.length > 0) ? here[0] : undefined],
  ];
  const holds = (why: Violation["why"]): boolean => why.endsWith("-worktree") || !sharedIn(project)(path);
  const [why, lease] = found.find(([kind, one]) => one && holds(kind)) ?? [];
  return why && lease && { ...spot, why, lease };
}
