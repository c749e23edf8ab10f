import type { Decider } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { beforeTool } from "./judge.ts";
import type { GuardSettings, Unkept } from "./rule.ts";

export type { Entry as LogEntry } from "./log.ts";
export type { GuardSettings } from "./rule.ts";
export type { DecisionCounts } from "./stats.ts";

export const load = () => import("./feature.ts");

export const loadSettings = (): typeof import("./settings.ts") => require("./settings.ts");

/** `settingsOf` gives the levels as a project's config and packs have left them. */
export const guardDecider = (
  settingsOf: (project: Project) => GuardSettings,
  unkeptIn: (context: Context) => Unkept[],
): Decider => ({
  name: "guard",
  async decide(event, facts) {
    const settings = (): GuardSettings => settingsOf(facts.context.project);
    if (event.kind === "before-tool") return beforeTool(event.call, facts, settings, () => unkeptIn(facts.atWork()));
    if (event.kind === "after-edit") return (await import("./after-edit.ts")).afterEdit(event, facts, settings());
    if (!event.turn && (event.kind === "turn-end" || event.kind === "prompt"))
      return (await import("./after-edit.ts")).betweenTurns(facts);
    if (event.kind !== "session-start" && event.kind !== "subagent-start") return undefined;
    return (await import("./after-edit.ts")).openingNote(settings());
  },
});
