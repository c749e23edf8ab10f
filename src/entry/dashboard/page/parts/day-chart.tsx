import type { JSX } from "preact";
import { type Figure, inWords, totalOf } from "../../../../core/operation/overview.ts";
import { useWidth } from "../core/use-width.ts";
import { grouped } from "../core/words.ts";

interface Props {
  label: string;
  days: { day: string; parts: Figure[] }[];
  height: number;
  hasAxes?: boolean;
}

const LABEL_ROOM = 64;

const nameOf = (day: string): string =>
  new Date(`${day}T12:00`).toLocaleDateString("en", { month: "short", day: "numeric" });

/** The next round number whose half is whole. */
function roundUp(most: number): number {
  const unit = 2 * 10 ** Math.max(0, Math.floor(Math.log10(most / 2)));
  return Math.max(2, Math.ceil(most / unit) * unit);
}

/** A stacked bar for each day. */
export function DayChart({ label, days, height, hasAxes }: Props): JSX.Element {
  const [box, width] = useWidth();
  const [left, top, bottom] = hasAxes ? [36, 8, height - 22] : [0, 0, height];
  const most = Math.max(1, ...days.map(({ parts }) => totalOf(parts)));
  const ceiling = hasAxes ? roundUp(most) : most;
  const yOf = (value: number): number => bottom - ((bottom - top) * value) / ceiling;
  const slot = Math.max(1, width - left) / days.length;
  const bar = Math.min(0.72 * slot, 40);
  const labelEvery = Math.ceil(LABEL_ROOM / slot);
  const described = days.map(({ day, parts }) => `${nameOf(day)}: ${inWords(parts) || "none"}`);
  return (
    <div ref={box}>
      <svg class="day-chart" height={height} role="img" aria-label={`${label}. ${described.join("; ")}.`}>
        {hasAxes &&
          [0, ceiling / 2, ceiling].map((value) => (
            <g key={value}>
              <line x1={left} x2={width} y1={yOf(value)} y2={yOf(value)} />
              <text x={left - 8} y={yOf(value) + 4} text-anchor="end">
                {grouped(value)}
              </text>
            </g>
          ))}
        {days.map(({ day, parts }, at) => {
          const x = left + at * slot + (slot - bar) / 2;
          const isLabelled = hasAxes && (days.length - 1 - at) % labelEvery === 0;
          let below = 0;
          return (
            <g key={day} class="day">
              <title>{described[at]}</title>
              <rect class="slot" x={left + at * slot} width={slot} height={bottom} rx="4" />
              {!hasAxes && <rect class="floor" x={x} width={bar} y={bottom - 2} height="2" rx="1" />}
              {parts.map(({ label: name, value, tone = "plain" }) => {
                below += value;
                const tall = Math.max(2, bottom - yOf(value) - (below > value ? 1 : 0));
                return (
                  value > 0 && (
                    <rect
                      key={name}
                      class={`bar ${tone}`}
                      x={x}
                      width={bar}
                      y={Math.min(yOf(below), bottom - 2)}
                      height={tall}
                      rx="2"
                    />
                  )
                );
              })}
              {isLabelled && (
                <text x={Math.min(x + bar / 2, width - 18)} y={height - 4} text-anchor="middle">
                  {at === days.length - 1 ? "Today" : nameOf(day)}
                </text>
              )}
            </g>
          );
        })}
      </svg>
    </div>
  );
}
