import type { Figure } from "../../../../core/operation/overview.ts";
import type { DecisionCounts as Decisions } from "../../../../features/guard/index.ts";

export const DECISIONS: Record<keyof Decisions, Omit<Figure, "value">> = {
  deny: { label: "denied", tone: "bad" },
  ask: { label: "asked", tone: "warn" },
  overridden: { label: "overridden", tone: "busy" },
  warn: { label: "warned" },
};

export const figuresOf = (counts: Decisions): Figure[] =>
  Object.entries(DECISIONS).map(([name, look]) => ({ ...look, value: counts[name as keyof Decisions] }));
