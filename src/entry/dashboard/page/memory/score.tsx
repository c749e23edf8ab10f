import type { JSX } from "preact";

/** What it rests on is spelled out only where there is room, and is otherwise its title. */
export function Score({ score, evidence }: { score: number | null; evidence: string | null }): JSX.Element | null {
  if (score === null) return null;
  return (
    <span title={evidence ?? undefined}>
      score {score.toFixed(1)}
      {evidence && <span class="spare"> ({evidence})</span>}
    </span>
  );
}
