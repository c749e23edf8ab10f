// The faults that a shell call left and that could not be put back. They hold the turn once, and then the commit.
import type { Edit } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import { openMarks } from "../../core/store/marks.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import type { Breach } from "./model.ts";
import { namesOf } from "./wording.ts";

const FAULT = "fault";
const KEPT_MS = 24 * 60 * 60 * 1000;

export interface LeftFault extends Edit {
  actor: string;
  /** The rules that it broke. */
  broke: string[];
}

export const isRefusal = ({ rule, unchecked }: Breach): boolean => rule.level === "deny" && !unchecked;

export function faultsAmong(changes: ObservedChange[], breaches: Breach[], actor: string): LeftFault[] {
  const refusals = Map.groupBy(breaches.filter(isRefusal), ({ path }) => path);
  return changes.flatMap(({ path, origin }) =>
    refusals.has(path) ? { path, origin, actor, broke: namesOf(refusals.get(path) ?? []) } : [],
  );
}

/** Of an actor and its subagents, or with none of everyone, in this worktree. */
export function leftFaults({ project, resources }: Context, actor?: string): LeftFault[] {
  return resources
    .use(openMarks)
    .list(FAULT, actor)
    .filter(({ key, at }) => key.startsWith(`${project.root}/`) && Date.now() - at < KEPT_MS)
    .map(({ value }) => JSON.parse(value));
}

/** A fault that is there already keeps the file as it was before the first. */
export function noteFaults({ project, resources }: Context, faults: LeftFault[]): void {
  const marks = resources.use(openMarks);
  for (const fault of faults.slice(0, 2000)) {
    const key = `${project.root}/${fault.path}`;
    const earlier: LeftFault = JSON.parse(marks.get(fault.actor, FAULT, key) ?? "null") ?? fault;
    marks.set(fault.actor, FAULT, key, { ...earlier, broke: [...new Set([...earlier.broke, ...fault.broke])] });
  }
}

export function dropFaults({ project, resources }: Context, faults: LeftFault[]): void {
  for (const { actor, path } of faults) resources.use(openMarks).remove(actor, FAULT, `${project.root}/${path}`);
}
