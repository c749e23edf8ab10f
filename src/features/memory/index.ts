import type { HookEvent } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Transcript } from "../../core/call/transcript.ts";
import type { Decider, Decisions } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { afterChanges, onTouch } from "./moments/touch.ts";
import { warnOfTraps } from "./moments/warning.ts";
import type { CommonTrap } from "./observed/lessons.ts";
import { changeTrail, noteEdit } from "./observed/trail.ts";
import type { Learned } from "./observed/transcripts.ts";

export type { Lesson } from "./feature.ts";
export type { Marked, Memory, Summary, Version } from "./record.ts";
export type { CommonTrap, Learned };

export const load = () => import("./feature.ts");
export const loadNotes = () => import("./importing/notes/index.ts");

export const learnFromTranscripts = async (context: Context, transcripts: Transcript[]): Promise<Learned> =>
  (await import("./observed/transcripts.ts")).learnFromTranscripts(context, transcripts);

export const commonestTraps = async (context: Context, most: number): Promise<CommonTrap[]> =>
  (await import("./observed/lessons.ts")).commonestTraps(context, most);

/** A handoff names the files that changed, which is worth no more of a wait than this. */
const WATCH_PATIENCE_MS = 150;

/** Each event loads its own code, since this module is loaded before tool calls too. */
async function decide(event: HookEvent, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  switch (event.kind) {
    case "session-start":
    case "subagent-start":
      return (await import("./moments/opening.ts")).opening(event, context);
    case "prompt":
      return event.typedByPerson ? (await import("./moments/push.ts")).push(event.text, context) : undefined;
    case "before-tool": {
      const [action] = event.call.actions;
      if (action?.kind === "delegate")
        return (await import("./moments/push.ts")).prepareForSubagent(action, event, context);
      return [
        action && (await onTouch(facts)),
        action?.kind === "shell" ? await warnOfTraps(event, facts) : undefined,
        facts.mayChangeFiles() ? { watch: { patienceMs: WATCH_PATIENCE_MS } } : undefined,
      ];
    }
    case "after-edit":
      return [await afterChanges(facts), { record: () => changeTrail(context, noteEdit) }];
    case "after-shell":
    case "shell-failed":
      return [await afterChanges(facts), await (await import("./moments/after-shell.ts")).afterShell(event, facts)];
    case "before-compact":
    case "session-end":
      return { record: async () => (await import("./moments/handoff.ts")).saveHandoff(facts) };
    default:
      return undefined;
  }
}

export const deciders: Decider[] = [{ name: "memory", decide }];
