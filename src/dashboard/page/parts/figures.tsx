import type { JSX } from "preact";
import type { Figure } from "../../../operation/overview.ts";
import { grouped } from "../core/words.ts";

export function Figures({ figures }: { figures: Figure[] }): JSX.Element {
  return (
    <ul class="figures">
      {figures.map(({ label, value, tone = "plain" }) => (
        <li key={label} class={value === 0 ? "zero" : tone}>
          <strong>{grouped(value)}</strong> <span>{label}</span>
        </li>
      ))}
    </ul>
  );
}
