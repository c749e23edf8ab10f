import type { Decider } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import type { PathHistory } from "./history/changes.ts";
import type { Learned } from "./history/upkeep.ts";
import type { Impact } from "./structure/impact.ts";

export type { PastChange } from "./history/changes.ts";
export type { SkipReason } from "./reading/skips.ts";
export type { Result } from "./results.ts";
export type { Status } from "./status.ts";
export type { Impact } from "./structure/impact.ts";

export const load = () => import("./feature.ts");

export const deciders: Decider[] = [
  {
    name: "knowledge",
    async decide({ kind }, { context }) {
      if (kind === "session-end") return (await import("./opening.ts")).closingWork(context);
      if (kind !== "session-start" && kind !== "subagent-start") return undefined;
      return (await import("./opening.ts")).openingNote(kind, context);
    },
  },
];

/**
 * Makes the worktree a knowledge base, and has it read in the background. `documents` are the prose among its files.
 * Undefined for a folder that is no project, and once a person has removed that base.
 */
export const addProjectBase = async (
  context: Context,
): Promise<{ name: string; files: number; documents: number } | undefined> =>
  (await import("./project-base.ts")).addProjectBase(context);

/** Only at a person's word. Returns when past sessions and commits are searchable, with how many there are in all. */
export const switchHistoryOn = async (context: Context): Promise<Learned> =>
  (await import("./history/upkeep.ts")).switchOn(context);

/** The sessions and commits that changed some files, newest first. Undefined while history is off. */
export async function historyOfPaths(
  context: Context,
  isAsked: (path: string) => boolean,
  limit: number,
): Promise<PathHistory | undefined> {
  if ((await import("./history/bases.ts")).basesOn(context.project).length === 0) return undefined;
  return (await import("./history/changes.ts")).pathHistory(context, isAsked, limit);
}

/** What depends on some files or changes, and the tests that reach them. Undefined where none is source code. */
export const impactOn: typeof import("./structure/for-evidence.ts").impactOn = async (...given) =>
  (await import("./structure/for-evidence.ts")).impactOn(...given);

export const impactLines = (impact: Impact): string[] =>
  (require("./structure/render.ts") as typeof import("./structure/render.ts")).impactLines(impact);
