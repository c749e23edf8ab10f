// The journal's lines for the calls that met a rule.

import * as v from "valibot";
import { boundedLines } from "../../core/base/files.ts";
import { decisionIn, existingJournal, RULED_KEPT } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import { reasonIn } from "./judge.ts";

/** Strictest first. */
export const LOGGED = ["deny", "ask", "overridden", "warn"] as const;

const EntrySchema = v.object({
  at: v.string(),
  actor: v.string(),
  decision: v.string(),
  shadow: v.boolean(),
  rules: v.array(v.string()),
  /** What each of those rules decided. */
  levels: v.optional(v.array(v.string())),
  call: v.string(),
  reason: v.optional(v.string()),
});

export type Entry = v.InferOutput<typeof EntrySchema>;

/** Newest first, and then those that were kept in a file before there was a journal. */
export function entriesOf(context: Pick<Context, "project" | "resources">): Entry[] {
  const journal = existingJournal(context);
  const entries = (journal?.lines("rulings != '[]'", [], RULED_KEPT) ?? []).map((line): Entry => {
    const { summary: call = "(no longer kept)", reason } = journal?.textOf(line) ?? {};
    const levels = line.rulings.map(({ level }) => level);
    return { at: new Date(line.at).toISOString(), actor: line.actor, ...decisionIn(line), levels, call, reason };
  });
  const earlier = boundedLines(`${context.project.stateDir}/guard.jsonl`).filter((line) => v.is(EntrySchema, line));
  // Earlier builds kept a reason only inside the call.
  return [...entries, ...earlier].map((entry) =>
    entry.decision === "overridden" ? { ...entry, reason: entry.reason ?? reasonIn(entry.call) } : entry,
  );
}
