import type { HookEvent } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decider, Decisions } from "../../core/decision/decision.ts";
import { uncheckedSection } from "../../core/project/config-files.ts";
import { beforeCall } from "./before-call.ts";
import { ledgerOf } from "./ledger/ledger.ts";
import type { Started } from "./observed-runs.ts";

export type { History, PastRun } from "./checks/history.ts";
export type { RunFacts, RunText } from "./checks/runs.ts";
export type { Standing, State } from "./checks/standing.ts";
export type { Checked } from "./for-tasks.ts";
export type { FileState, ReportedFile, Xray } from "./report/xray.ts";

export const load = () => import("./feature.ts");

export const loadForTasks = () => import("./for-tasks.ts");

export const loadWanted = () => import("./wanted.ts");

/** The commands that must start quickest, by their first word. */
export const quickCommands = {
  check: async () => (await import("./checks/commands.ts")).CHECK_COMMANDS,
  report: async () => [(await import("./report/command.ts")).report],
  claim: async () => (await import("./claims/commands.ts")).CLAIM_COMMANDS,
};

/** Each event loads its own code. */
async function decide(event: HookEvent, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  switch (event.kind) {
    case "session-start":
      return (await import("./opening.ts")).atSessionStart(event, context);
    case "prompt":
      return event.typedByPerson && uncheckedSection(context.project, "claims").lock_on_prompt
        ? (await import("./opening.ts")).lockOnPrompt(event.text, context)
        : undefined;
    case "before-tool":
      return beforeCall(event, facts);
    case "after-shell":
    case "shell-failed": {
      const [call] = await facts.endedCalls();
      const started = call?.requests.evidence?.note as Started | undefined;
      return started && (await import("./observed-runs.ts")).afterRun(event, started, facts);
    }
    case "turn-end":
    case "subagent-end":
      return (await import("./turn-end.ts")).atTurnEnd(event, facts);
    case "session-end":
      return { note: { session: { phase: "end" } }, record: () => ledgerOf(context).catchUp() };
    default:
      return undefined;
  }
}

export const deciders: Decider[] = [{ name: "evidence", decide }];
