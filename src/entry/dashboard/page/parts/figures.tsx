import type { JSX } from "preact";
import type { Figure } from "../../../../core/operation/overview.ts";
import { grouped } from "../core/words.ts";

const SHORT = new Intl.NumberFormat("en", { notation: "compact" });

export function Figures({ figures }: { figures: Figure[] }): JSX.Element {
  return (
    <ul class="figures">
      {figures.map(({ label, value, tone = "plain" }) => (
        <li key={label} class={value === 0 ? "zero" : tone}>
          <strong title={grouped(value)}>{value < 10_000 ? grouped(value) : SHORT.format(value)}</strong>{" "}
          <span>{label}</span>
        </li>
      ))}
    </ul>
  );
}
