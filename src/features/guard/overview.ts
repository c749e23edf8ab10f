import { waitingApprovals } from "../../core/decision/approvals.ts";
import type { Context } from "../../core/operation/context.ts";
import { type Figure, inWords, type Need, type Overview, TREND_DAYS } from "../../core/operation/overview.ts";
import { LOGGED } from "./log.ts";
import type { GuardSettings } from "./rule.ts";
import { decisionStats } from "./stats.ts";

/** `own` says whether the project has rules of its own, and what they need of a person. */
export function overviewOf(
  context: Context,
  levels: GuardSettings,
  own: { hasRules: boolean; needs: Need[] },
): Overview {
  const { project } = context;
  const { totals, days, shadow } = decisionStats(context, TREND_DAYS);
  const needs = waitingApprovals(project).map(
    ({ id, call }): Need => ({
      kind: "approval",
      subject: id,
      text: `A call waits for approval: ${call.split("\n")[0]?.replace(`In ${project.root}: `, "")}`,
      command: `rutter guard approve ${id}`,
      isUrgent: true,
    }),
  );
  needs.push(...own.needs);
  const figures: Figure[] = [
    { label: "denied", value: totals.deny, tone: "bad" },
    { label: "asked", value: totals.ask, tone: "warn" },
    { label: "overridden", value: totals.overridden, tone: "busy" },
    { label: "warned", value: totals.warn },
  ];
  const decided = inWords(figures);
  if (!decided && !levels.shadow && needs.length === 0 && !own.hasRules)
    return { summary: `Nothing stopped in ${TREND_DAYS} days.`, begin: "rutter rules init" };
  const mode = levels.shadow ? "shadow mode; " : shadow > 0 ? "partly in shadow; " : "";
  return {
    summary: `${mode}${decided || "nothing stopped"} in ${TREND_DAYS} days`,
    needs,
    figures,
    trend: {
      label: levels.shadow ? "Decisions (shadow mode: nothing is stopped)" : "Decisions",
      days: days.map((counts) => ({ day: counts.day, count: LOGGED.reduce((sum, name) => sum + counts[name], 0) })),
    },
  };
}
