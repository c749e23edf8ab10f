// How many calls a session has made, and how often the same one, from the journal.

import type { Facts } from "../../core/call/facts.ts";
import { journalOf } from "../../core/journal/journal.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Guardrail } from "./model.ts";

const RECENT_CALLS = 400;
const LONGEST_CYCLE = 3;

/** How many times running the calls end in the same one, or the same two or three. */
export function repeatsIn(calls: unknown[]): number {
  let most = 1;
  for (let cycle = 1; cycle <= LONGEST_CYCLE; cycle++) {
    let length = cycle;
    while (length < calls.length && calls.at(-1 - length) === calls.at(-1 - length + cycle)) length++;
    most = Math.max(most, Math.floor(length / cycle));
  }
  return most;
}

/** This call included, and counted once however often it is decided. */
export function countsOf(
  step: string,
  rules: Guardrail[],
  { context, key }: Facts,
): { steps: number; repeats: number } {
  const has = (check: Guardrail["check"]): boolean => rules.some((rule) => rule.check === check);
  const where = "session = ? AND key != ? AND notes ->> '$.rules.step' IS NOT NULL";
  const own = [sessionOf(context.actor), key];
  const counts = bestEffort(context.project, "step counts", () => {
    const journal = journalOf(context);
    const recent = has("repeated-call")
      ? journal.lines(`${where} AND actor = ?`, [...own, context.actor], RECENT_CALLS)
      : [];
    return {
      steps: 1 + (has("step-budget") ? journal.count(where, own) : 0),
      repeats: repeatsIn([...recent.reverse().map(({ notes }) => notes.rules?.step), step]),
    };
  });
  return counts ?? { steps: 1, repeats: 1 };
}
