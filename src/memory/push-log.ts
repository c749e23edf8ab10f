// The latest pushes. It holds ids and measures, and no text: neither a prompt's nor a memory's, which may be erased.
import * as v from "valibot";
import { appendBounded, boundedLines } from "../base/files.ts";
import { shortHash } from "../base/short-hash.ts";
import type { Context } from "../operation/context.ts";
import { bestEffort } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { hasState } from "../project/state.ts";

const FILE_LIMIT = 128 * 1024;

const CAUSE = {
  score: v.optional(v.number()),
  evidence: v.optional(v.string()),
  /** An `anchorKey`. */
  anchor: v.optional(v.string()),
  pinned: v.optional(v.boolean()),
};

const PushSchema = v.object({
  at: v.string(),
  actor: v.string(),
  moment: v.string(),
  memories: v.array(v.object({ id: v.string(), ...CAUSE })),
});

export type Push = v.InferOutput<typeof PushSchema>;
export type Cause = Omit<Push["memories"][number], "id">;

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

/** Newest first. */
export const pushesOf = (project: Project): Push[] =>
  boundedLines(pathOf(project)).filter((line) => v.is(PushSchema, line));
