import type { JSX } from "preact";
import { linkWith } from "../core/route.ts";
import { useCall } from "../core/use-call.ts";
import { counted } from "../core/words.ts";
import { Choices, useChoice } from "../parts/choices.tsx";
import { DayChart } from "../parts/day-chart.tsx";
import { Figures } from "../parts/figures.tsx";
import { Card } from "../parts/layout.tsx";
import { Ranking } from "../parts/ranking.tsx";
import { figuresOf } from "./kinds.ts";

const SPANS = { "14d": "14 days", "30d": "30 days", "90d": "90 days" };
const RULES_SHOWN = 7;

/** The log beneath it reports a failure, and has the empty state. */
export function OverTime(): JSX.Element | null {
  const span = useChoice("span", SPANS);
  const { data } = useCall("guard_stats", { days: Number.parseInt(span, 10) });
  const isEverUsed = useCall("guard_log", { limit: 1 }).data?.total;
  if (!data || !isEverUsed) return null;
  const { totals, days, shadow } = data;
  const rules = data.rules.filter(({ stops }) => stops > 0);
  return (
    <div class="columns lopsided">
      <Card
        title="Decisions over time"
        aside={<Choices label="How far back" look="chips" param="span" options={SPANS} />}
      >
        <div class="card-body">
          <Figures figures={figuresOf(totals)} />
          <DayChart
            label="Decisions by day"
            height={170}
            hasAxes
            days={days.map((counts) => ({ day: counts.day, parts: figuresOf(counts) }))}
          />
          {shadow > 0 && (
            <p class="quiet">
              {counted(shadow, "decision was", "decisions were")} made in shadow mode, and stopped nothing.
            </p>
          )}
        </div>
      </Card>
      <Card
        title="Rules that stop most"
        aside={
          rules.length > RULES_SHOWN && (
            <span class="quiet">
              {RULES_SHOWN} of {rules.length}
            </span>
          )
        }
      >
        <div class="card-body">
          <Ranking
            rows={rules.slice(0, RULES_SHOWN).map(({ rule, deny, ask }) => ({
              name: rule,
              parts: figuresOf({ deny, ask }),
              href: linkWith({ q: rule, page: undefined }),
            }))}
          />
          <p class="quiet small">
            {rules.length === 0
              ? "No rule stopped a call in this time."
              : "A call is stopped when it is denied or asked about."}
          </p>
        </div>
      </Card>
    </div>
  );
}
