import type { JSX } from "preact";
import { type Figure, inWords, totalOf } from "../../../../core/operation/overview.ts";
import { grouped } from "../core/words.ts";

/** The parts of a whole. With a `total`, the rest of the bar stays empty. */
export function ShareBar({ label, parts, total }: { label: string; parts: Figure[]; total?: number }): JSX.Element {
  const whole = total ?? totalOf(parts);
  let start = 0;
  return (
    <svg class="share-bar" role="img" aria-label={`${label}: ${inWords(parts) || "none"}`}>
      {parts
        .filter(({ value }) => value > 0)
        .map(({ label: name, value, tone = "plain" }) => {
          const [x, width] = [start, (100 * value) / whole];
          start += width;
          return (
            <rect key={name} class={tone} x={`${x}%`} width={`${width}%`} y="-2" height="200%">
              <title>{`${grouped(value)} ${name}`}</title>
            </rect>
          );
        })}
    </svg>
  );
}
