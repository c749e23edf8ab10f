// The latest pushes, from the journal. It holds ids and measures, and no text: neither a prompt's nor a memory's, which may be erased.

import { boundedLines } from "../../core/base/files.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import { existingJournal } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Summary } from "./record.ts";

const PUSH_LIMIT = 2000;

export interface Cause {
  score?: number;
  evidence?: string;
  /** Only of a match that may well be chance, so that a stronger one can show it again. */
  weak_confidence?: number;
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
  memory: Summary;
  text: string;
  cause: Cause;
}

/** By its first path, which a rename leaves as it was. */
export const anchorKey = ([pattern = ""]: string[]): string => shortHash(pattern);

/** Newest first, and then those that were kept in a file before there was a journal. */
export function pushesOf(context: Context): Push[] {
  const lines = existingJournal(context)?.lines("notes -> '$.memory' IS NOT NULL", [], PUSH_LIMIT) ?? [];
  const pushes = lines.flatMap(({ at, actor, notes }) =>
    Object.entries(notes.memory ?? {}).map(
      ([moment, memories]) => ({ at: new Date(at).toISOString(), actor, moment, memories }) as Push,
    ),
  );
  const filed = boundedLines(`${context.project.stateDir}/pushes.jsonl`) as Push[];
  return [...pushes, ...filed.filter((push) => Array.isArray(push?.memories))];
}
