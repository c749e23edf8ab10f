import * as v from "valibot";
import { byDay } from "../../core/base/days.ts";
import { wholeNumber } from "../../core/base/issues.ts";
import { columns, counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { TREND_DAYS } from "../../core/operation/overview.ts";
import { type Entry, entriesOf, LOGGED } from "./log.ts";

export type DecisionCounts = Record<(typeof LOGGED)[number], number>;

export interface DecisionStats {
  totals: DecisionCounts;
  /** Of those, how many were only recorded. */
  shadow: number;
  days: ({ day: string } & DecisionCounts)[];
  /** Those that denied or asked most come first. A call counts for each rule that it met, as that rule decided. */
  rules: ({ rule: string; stops: number } & DecisionCounts)[];
}

const decisionsIn = (entries: Entry[]): DecisionCounts =>
  Object.fromEntries(
    LOGGED.map((name) => [name, entries.filter(({ decision }) => decision === name).length]),
  ) as DecisionCounts;

export function decisionStats(context: Context, dayCount: number): DecisionStats {
  const days = byDay(entriesOf(context), dayCount);
  const entries = days.flatMap(({ events }) => events);
  const meetings = entries.flatMap((entry) =>
    [...new Set(entry.rules)].map((rule) => ({
      ...entry,
      rule,
      decision: entry.levels?.[entry.rules.indexOf(rule)] ?? entry.decision,
    })),
  );
  return {
    totals: decisionsIn(entries),
    shadow: entries.filter(({ shadow }) => shadow).length,
    days: days.map(({ day, events }) => ({ day, ...decisionsIn(events) })),
    rules: [...Map.groupBy(meetings, ({ rule }) => rule)]
      .sort(([, a], [, b]) => b.length - a.length)
      .map(([rule, own]) => ({ rule, ...decisionsIn(own) }))
      .map((counts) => ({ ...counts, stops: counts.deny + counts.ask }))
      .sort((a, b) => b.stops - a.stops),
  };
}

export const showStats = defineOperation({
  name: "guard_stats",
  summary: "Count the guard's decisions by day and by rule.",
  tier: "shell",
  input: v.strictObject({ days: v.optional(wholeNumber(1, 366), TREND_DAYS) }),
  cli: { help: { days: "How far back, as far as the log reaches" } },
  ignoresConfig: true,
  run: ({ days }, context) => decisionStats(context, days),
  render({ days, rules, shadow }) {
    if (rules.length === 0) return `The guard has stopped nothing in ${counted(days.length, "day")}.`;
    const rowOf = (name: string, counts: DecisionCounts): string[] => [name, ...LOGGED.map((one) => `${counts[one]}`)];
    return [
      ...columns([
        ["day", ...LOGGED],
        ...days.filter((day) => LOGGED.some((one) => day[one] > 0)).map((day) => rowOf(day.day, day)),
        [],
        ["rule", ...LOGGED],
        ...rules.map((rule) => rowOf(rule.rule, rule)),
      ]),
      ...(shadow > 0
        ? [`${counted(shadow, "decision was", "decisions were")} made in shadow mode, and stopped nothing.`]
        : []),
    ].join("\n");
  },
});
