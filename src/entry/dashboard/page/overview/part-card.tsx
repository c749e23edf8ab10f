import type { JSX } from "preact";
import type { Part } from "../../../status/gather.ts";
import { linkTo } from "../core/route.ts";
import { capitalised, grouped, sentenceOf } from "../core/words.ts";
import { Command } from "../parts/command.tsx";
import { DayChart } from "../parts/day-chart.tsx";
import { Figures } from "../parts/figures.tsx";
import { Icon } from "../parts/icon.tsx";
import { Notice } from "../parts/notice.tsx";
import { Prose } from "../parts/prose.tsx";
import { Ranking } from "../parts/ranking.tsx";
import { ShareBar } from "../parts/share-bar.tsx";
import { hasView, PURPOSES } from "./purposes.ts";

const LINES_IN_A_TILE = 3;

function Trend({ label, days }: NonNullable<Part["trend"]>): JSX.Element {
  const total = days.reduce((sum, { count }) => sum + count, 0);
  return (
    <figure>
      <DayChart
        label={label}
        height={44}
        days={days.map(({ day, count }) => ({
          day,
          parts: [{ label: count === 1 ? "time" : "times", value: count, tone: "busy" }],
        }))}
      />
      <figcaption>
        {label}: {grouped(total)} in {days.length} days
      </figcaption>
    </figure>
  );
}

/** Parts that have no colours to tell them apart get a line each. */
function Shares({ label, parts }: NonNullable<Part["shares"]>): JSX.Element {
  const isColoured = parts.some(({ tone }) => tone);
  const largest = parts.toSorted((a, b) => b.value - a.value).slice(0, LINES_IN_A_TILE);
  return (
    <figure>
      {isColoured ? (
        <ShareBar label={label} parts={parts} />
      ) : (
        <Ranking
          rows={largest.map(({ label: name, value }) => ({ name, parts: [{ label: "", value, tone: "busy" }] }))}
        />
      )}
      <figcaption>
        {label}
        {!isColoured && parts.length > largest.length && `: the largest ${largest.length}`}
      </figcaption>
    </figure>
  );
}

export function PartCard({ part }: { part: Part }): JSX.Element {
  const { name, summary, begin, caveat, problem, figures, trend, shares } = part;
  const terms = (figures ?? []).flatMap(({ label, value, meaning }) =>
    meaning && value > 0 ? sentenceOf(`${label}: ${meaning}`) : [],
  );
  return (
    <section class="card tile" aria-label={capitalised(name)}>
      <h2>
        <Icon name={hasView(name) ? name : "overview"} />
        {hasView(name) ? (
          <a data-row href={linkTo(name)}>
            {capitalised(name)}
          </a>
        ) : (
          capitalised(name)
        )}
      </h2>
      {problem ? (
        <Notice tone="bad">
          <Prose text={problem} />
        </Notice>
      ) : figures ? (
        <Figures figures={figures} />
      ) : (
        <p>
          {summary} {hasView(name) && <span class="quiet">{PURPOSES[name]}</span>}
        </p>
      )}
      {terms.length > 0 && <p class="quiet small">{terms.join(" ")}</p>}
      {trend && <Trend {...trend} />}
      {shares && <Shares {...shares} />}
      {caveat && <p class="quiet">{caveat}</p>}
      {(begin || !hasView(name)) && <Command text={begin ?? "rutter doctor"} />}
    </section>
  );
}
