import type { Outcome } from "./events.ts";

/** All that they say, and the strictest stop with every reason. */
export function combined(outcomes: (Outcome | undefined)[]): Outcome {
  const joined = (part: "context" | "notice"): string | undefined =>
    outcomes.flatMap((outcome) => outcome?.[part] || []).join("\n") || undefined;
  const stops = outcomes.flatMap((outcome) => outcome?.stop ?? []);
  const decision = stops.some((stop) => stop.decision === "deny") ? "deny" : "ask";
  const reason = stops.map((stop) => stop.reason).join("\n");
  return { context: joined("context"), notice: joined("notice"), stop: reason ? { decision, reason } : undefined };
}
