// From every feature's decision to one answer.

import type { Facts } from "../call/facts.ts";
import { inert } from "../operation/frame.ts";
import { logFailure } from "../project/log.ts";
import { redact } from "../secrets/redaction.ts";
import type { Decider, Decision, Decisions, Outcome, Ruling } from "./decision.ts";

export type NamedDecision = Decision & { by: string };

export interface Verdict extends Outcome {
  /** Strictest first. */
  rulings: Ruling[];
}

const STRICTEST_FIRST: Ruling["level"][] = ["deny", "ask", "overridden", "warn"];

/** One feature's failure spares the rest. */
export async function decisionsFrom(
  steps: { by: string; run(): Decisions | Promise<Decisions> }[],
  { context, event }: Facts,
): Promise<NamedDecision[]> {
  const named = (by: string, given: Decisions): NamedDecision[] =>
    Array.isArray(given) ? given.flatMap((one) => named(by, one)) : given ? [{ ...given, by }] : [];
  const all = steps.map(async ({ by, run }) => {
    try {
      return named(by, await run());
    } catch (error) {
      if (context.surface !== "hook") throw error;
      logFailure(context.project, `hook ${event.kind}`, error);
      return [];
    }
  });
  return (await Promise.all(all)).flat();
}

export const decideAll = (deciders: Decider[], facts: Facts): Promise<NamedDecision[]> =>
  decisionsFrom(
    deciders.map((decider) => ({ by: decider.name, run: () => decider.decide(facts.event, facts) })),
    facts,
  );

const joined = (parts: (string | undefined)[]): string | undefined => {
  const text = parts.filter(Boolean).join("\n");
  return text ? redact(text) : undefined;
};

function linesAt(rulings: Ruling[], ...levels: Ruling["level"][]): string | undefined {
  const lines = rulings.flatMap(({ level, line }) => (line && levels.includes(level) ? line : []));
  return lines.length > 0 ? inert(lines.join("\n")) : undefined;
}

/** For a person who asks what would happen, and so with shadow mode set aside. */
export function explained(decisions: Decision[]): {
  decision: Ruling["level"] | "pass";
  isShadow: boolean;
  rulings: Ruling[];
  message: string;
} {
  const { rulings, stop } = verdictOf(decisions);
  const reasons = decisions.map((decision) => decision.stop?.reason);
  return {
    decision: stop?.decision === "deny" ? "deny" : (rulings[0]?.level ?? "pass"),
    isShadow: !stop && rulings.some(({ isShadow }) => isShadow),
    rulings,
    message: joined([linesAt(rulings, "deny", "ask"), ...reasons, linesAt(rulings, "overridden", "warn")]) ?? "",
  };
}

/** All that they say, and the strictest stop with every reason. */
export function verdictOf(decisions: Decision[]): Verdict {
  const rulings = decisions
    .flatMap((decision) => decision.rulings ?? [])
    .sort((a, b) => STRICTEST_FIRST.indexOf(a.level) - STRICTEST_FIRST.indexOf(b.level));
  const binding = rulings.filter(({ isShadow, line }) => line && !isShadow);
  const stops = decisions.flatMap(({ stop }) => stop ?? []);
  const reason = joined([linesAt(binding, "deny", "ask"), ...stops.map((stop) => stop.reason)]);
  const isDenied = binding[0]?.level === "deny" || stops.some(({ decision }) => decision === "deny");
  return {
    rulings,
    stop: reason ? { decision: isDenied ? "deny" : "ask", reason } : undefined,
    context: joined([
      isDenied ? undefined : linesAt(binding, "overridden", "warn"),
      ...decisions.map(({ context }) => context),
    ]),
    notice: joined(decisions.map(({ notice }) => notice)),
  };
}
