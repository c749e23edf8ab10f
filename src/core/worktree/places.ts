import type { Project } from "../project/project.ts";
import type { Scratch } from "../store/scratch.ts";

/** All that is kept of worktrees, none of which outlasts a few days. */
export const worktreeDir = ({ stateDir }: Project): string => `${stateDir}/worktree`;

export const markersDir = (project: Project): string => `${worktreeDir(project)}/markers`;

export const locksDir = (project: Project): string => `${worktreeDir(project)}/locks`;

export const WORKTREE_SCRATCH: Scratch[] = [
  { folder: "worktree/copies", days: 2, megabytes: 512 },
  { folder: "worktree/listings", days: 1, megabytes: 128, mirrorsFiles: true },
  { folder: "worktree/ids", days: 30, megabytes: 128, mirrorsFiles: true },
  { folder: "worktree/markers", days: 1 },
  { folder: "worktree/locks/" },
];
