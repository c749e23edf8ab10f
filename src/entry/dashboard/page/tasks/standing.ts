import type { TaskView } from "../../../../features/tasks/index.ts";
import type { OutputOf } from "../core/api.ts";
import type { Tone } from "../parts/badge.tsx";

export type Picture = OutputOf<"task_graph">;
export type Node = Picture["tasks"][number];

export const TONES: Record<TaskView["state"], Tone> = {
  pending: "plain",
  active: "busy",
  completed: "warn",
  integrating: "warn",
  integrated: "good",
  cancelled: "plain",
};

/** Its state, in the word that tells a person most. */
export function standingOf(
  { state, blocker, waits_for, lease_expires_at }: TaskView,
  isPlan: boolean,
): { tone: Tone; word: string } {
  if (blocker && (state === "active" || state === "pending")) return { tone: "bad", word: "sent back" };
  if (lease_expires_at && Date.parse(lease_expires_at) < Date.now()) return { tone: "bad", word: "lease ran out" };
  if (state !== "pending") return { tone: TONES[state], word: state };
  return { tone: "plain", word: isPlan ? "plan" : waits_for.length > 0 ? "waiting" : "ready" };
}
