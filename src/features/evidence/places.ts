// Small files by which a hook tells, without opening the ledger, that it has nothing to do.

import type { Scope } from "../../core/base/globs.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Project } from "../../core/project/project.ts";

export interface OpenScope {
  id: string;
  root: string;
  scope: Scope;
  /** As they were given. */
  paths: string[];
}

export const evidenceDir = ({ stateDir }: Project): string => `${stateDir}/evidence`;

/** An `OpenScope`, while the actor has a claim open. */
export const claimPath = (project: Project, actor: string): string =>
  `${evidenceDir(project)}/claims/${shortHash(actor)}`;

/** What a session has done since its turn last ended. */
export const turnPath = (project: Project, actor: string): string =>
  `${evidenceDir(project)}/turns/${shortHash(sessionOf(actor))}`;

/** The files as they were before a call that runs a check. */
export const startedPath = (project: Project, actor: string, call: string): string =>
  `${evidenceDir(project)}/started/${shortHash(actor, call)}`;

/** There once a session's first prompt has been seen. */
export const promptedPath = (project: Project, actor: string): string =>
  `${evidenceDir(project)}/prompted/${shortHash(sessionOf(actor))}`;

export const watchedPath = (project: Project): string => `${evidenceDir(project)}/watched.words`;
