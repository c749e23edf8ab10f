import { counted, listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { type Figure, inWords, type Need, type Overview, TREND_DAYS } from "../../core/operation/overview.ts";
import { rulebookFor } from "../rules/looking.ts";
import { undoEntries } from "../rules/undo.ts";
import { waitingApprovals } from "./approvals.ts";
import { LOGGED } from "./log.ts";
import { decisionStats } from "./stats.ts";

export async function overviewOf(context: Context): Promise<Overview> {
  const { project } = context;
  const { guardrails, breadcrumbs, levels } = await rulebookFor(context);
  const { totals, days, shadow } = decisionStats(project, TREND_DAYS);
  const undone = undoEntries(project);
  const needs = waitingApprovals(project).map(
    ({ id, call }): Need => ({
      kind: "approval",
      subject: id,
      text: `A call waits for approval: ${call.split("\n")[0]?.replace(`In ${project.root}: `, "")}`,
      command: `rutter guard approve ${id}`,
      isUrgent: true,
    }),
  );
  if (undone.length > 0) {
    const paths = listed([...new Set(undone.map(({ path }) => path))], 2);
    const text = `${counted(undone.length, "undone write is", "undone writes are")} kept, to restore or drop: ${paths}.`;
    needs.push({ kind: "undone", text, command: "rutter undo list" });
  }
  const figures: Figure[] = [
    { label: "denied", value: totals.deny, tone: "bad" },
    { label: "asked", value: totals.ask, tone: "warn" },
    { label: "overridden", value: totals.overridden, tone: "busy" },
    { label: "warned", value: totals.warn },
  ];
  const decided = inWords(figures);
  if (!decided && !levels.shadow && needs.length + guardrails.length + breadcrumbs.length === 0)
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
