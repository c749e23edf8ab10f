// Where the rules keep their state. This loads before every tool call.
import { shortHash } from "../../core/base/short-hash.ts";
import type { Project } from "../../core/project/project.ts";

export const rulesDir = ({ stateDir }: Project): string => `${stateDir}/rules`;

export const trailsDir = (project: Project): string => `${rulesDir(project)}/sessions`;

/** What was in the worktree before a shell call. */
export const snapshotDir = (project: Project, actor: string, callId: string | undefined, command: string): string =>
  `${rulesDir(project)}/calls/${shortHash(actor, callId ?? command)}`;

export const problemsId = (problems: string[]): string => shortHash(...problems);
