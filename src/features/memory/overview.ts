import { byDay } from "../../core/base/days.ts";
import { counted } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import {
  type Figure,
  inWords,
  type Need,
  type Overview,
  subjectsOf,
  TREND_DAYS,
  WEEK_DAYS,
} from "../../core/operation/overview.ts";
import { Drifts } from "./anchors/drift.ts";
import { staleIds } from "./anchors/stale.ts";
import { DUE_FROM, isDue, SKILL_NAME } from "./consolidation/due.ts";
import { MEMORY_MEANINGS } from "./meanings.ts";
import { type Push, pushesOf } from "./push-log.ts";
import { TIERS } from "./record.ts";
import { MemoryView, mayHaveMemories } from "./view.ts";

const UNUSED: Overview = { summary: "No memories yet.", begin: "rutter memory remember --help" };

/** What opens every session is no news. */
function weekOf(pushes: Push[]): string[] {
  const recent = byDay(pushes, WEEK_DAYS).flatMap(({ events }) => events);
  const { true: warnings = [], false: others = [] } = Object.groupBy(
    recent.filter(({ moment }) => moment !== "opening"),
    ({ moment }) => `${moment === "warning"}`,
  );
  const lessons = new Set(others.flatMap(({ memories }) => memories.map(({ id }) => id))).size;
  return [
    ...(lessons > 0 ? [`showed agents ${counted(lessons, "lesson")}`] : []),
    ...(warnings.length > 0 ? [`warned of ${counted(warnings.length, "repeated failure")}`] : []),
  ];
}

export function overviewOf(context: Context): Overview {
  if (!mayHaveMemories(context.project)) return UNUSED;
  const view = new MemoryView(context);
  const live = view.page({ states: ["live"], tiers: TIERS }, 0).total;
  if (live === 0) return UNUSED;
  const stale = staleIds(view, new Drifts(view));
  const figures: Figure[] = [
    { label: "live", value: live },
    { label: "stale", value: stale.length, tone: "warn", meaning: MEMORY_MEANINGS.stale },
    { label: "pinned", value: view.openers().filter(({ pinned }) => pinned).length },
    { label: "shared", value: view.team.files.size },
  ];
  const needs: Need[] = [];
  if (stale.length > 0) {
    const text = `${counted(stale.length, "memory is", "memories are")} about files that have changed.`;
    needs.push({ kind: "stale", ...subjectsOf(stale), text, command: "rutter memory review" });
  }
  if (isDue(view)) {
    const text = `The journal holds ${DUE_FROM} memories or more. Have your agent consolidate them.`;
    needs.push({ kind: "consolidation", text, command: `/${SKILL_NAME}` });
  }
  const pushes = pushesOf(context);
  const days = byDay(pushes, TREND_DAYS).map(({ day, events }) => ({
    day,
    count: events.reduce((sum, { memories }) => sum + memories.length, 0),
  }));
  return {
    summary: inWords(figures),
    needs,
    thisWeek: weekOf(pushes),
    figures,
    trend: { label: "Pushed to agents", days },
  };
}
