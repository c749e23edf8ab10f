// The latest pushes. It holds ids and measures, and no text: neither a prompt's nor a memory's, which may be erased.
import * as v from "valibot";
import { appendBounded, boundedLines } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";

const FILE_LIMIT = 128 * 1024;

export interface Cause {
  score?: number;
  evidence?: string;
  /** An `anchorKey`. */
  anchor?: string;
  pinned?: boolean;
}

export interface Push {
  at: string;
  actor: string;
  moment: string;
  memories: ({ id: string } & Cause)[];
}

/** One memory in what a model is given. */
export interface ShownPart {
  id: string;
  text: string;
  cause: Cause;
}

const pathOf = ({ stateDir }: Project): string => `${stateDir}/pushes.jsonl`;

/** By its first path, which a rename leaves as it was. */
export const anchorKey = ([pattern = ""]: string[]): string => shortHash(pattern);

export function logPush({ project, actor, isTrial }: Context, moment: string, parts: ShownPart[]): void {
  if (isTrial || parts.length === 0) return;
  const memories = parts.map(({ id, cause }) => ({ id, ...cause }));
  const push: Push = { at: new Date().toISOString(), actor, moment, memories };
  bestEffort(project, "push log", () => {
    if (hasState(project)) appendBounded(pathOf(project), `${JSON.stringify(push)}\n`, FILE_LIMIT);
  });
}

/** Newest first. The schema is built here, since hooks load this file only to write. */
export function pushesOf(project: Project): Push[] {
  const text = v.optional(v.string());
  const shown = v.object({
    id: v.string(),
    score: v.optional(v.number()),
    evidence: text,
    anchor: text,
    pinned: v.optional(v.boolean()),
  });
  const schema = v.object({ at: v.string(), actor: v.string(), moment: v.string(), memories: v.array(shown) });
  return boundedLines(pathOf(project)).filter((line) => v.is(schema, line));
}
