import type { Decider } from "../../core/decision/decision.ts";

export type { SkipReason } from "./reading/skips.ts";
export type { Result } from "./results.ts";
export type { Status } from "./status.ts";

export const load = () => import("./feature.ts");

export const deciders: Decider[] = [
  {
    name: "knowledge",
    decide: async ({ kind }, { context }) =>
      kind === "session-start" || kind === "subagent-start"
        ? (await import("./opening.ts")).openingNote(kind, context)
        : undefined,
  },
];
