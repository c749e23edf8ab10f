import type { Figure } from "../../../../core/operation/overview.ts";
import type { DecisionCounts as Decisions } from "../../../../features/guard/index.ts";
import { type StateOf, TONES } from "../parts/states.tsx";

export const DECISIONS: Record<keyof Decisions, StateOf<"decision">> = {
  deny: "denied",
  ask: "asked",
  overridden: "overridden",
  warn: "warned",
};

export const figuresOf = (counts: Partial<Decisions>): Figure[] =>
  Object.entries(DECISIONS).map(([name, label]) => ({
    label,
    value: counts[name as keyof Decisions] ?? 0,
    tone: TONES.decision[label] === "plain" ? undefined : TONES.decision[label],
  }));
