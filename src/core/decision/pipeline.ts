// read -> facts -> each feature decides -> combine -> checkpoint -> write -> journal, each feature records
//
// This is the same in the service and in a hook's own process. Nothing is written before `settle`.

import { isHandedOver } from "../base/environment.ts";
import { once } from "../base/once.ts";
import type { ToolCall } from "../call/event.ts";
import type { Facts } from "../call/facts.ts";
import { saveCall } from "../call/open-calls.ts";
import { addToJournal } from "../journal/recording.ts";
import { logFailure } from "../project/log.ts";
import { hasState } from "../project/state.ts";
import { isBusy } from "../store/database.ts";
import type { Outcome } from "./decision.ts";
import { fitToRoom } from "./held-back.ts";
import type { NamedDecision } from "./verdict.ts";
import { decisionsFrom, verdictOf } from "./verdict.ts";

/** What a harness can take in reply to an event. */
export interface Capacity {
  /** The most text that reaches the model. With 0 it waits for the next event that takes any. */
  room: number;
  canAsk: boolean;
}

export interface Settled {
  reply: Outcome;
  /** Call once the reply has been printed. */
  record(): Promise<void>;
}

const BUSY_PATIENCE_MS = 8000;

const marking = once(() => import("../call/marking.ts"));

/** The service waits for no store, lest other hooks wait with it. So a step that found one busy is tried again. */
async function attempt(facts: Facts, step: () => unknown): Promise<void> {
  for (const giveUpAt = Date.now() + BUSY_PATIENCE_MS; ; await Bun.sleep(50)) {
    try {
      return void (await step());
    } catch (error) {
      if (!facts.context.resources.isKept || !isBusy(error) || Date.now() > giveUpAt)
        return logFailure(facts.context.project, `hook ${facts.event.kind}`, error);
    }
  }
}

async function keepCall(call: ToolCall, decisions: NamedDecision[], facts: Facts): Promise<void> {
  const requests = new Map(decisions.flatMap(({ by, watch }) => (watch ? [[by, watch] as const] : [])));
  if (requests.size === 0 || !hasState(facts.context.project)) return;
  const open = await (await marking()).markCall(call, facts, requests);
  // A hook that has given up on the service has taken a mark of its own, and its call may have begun.
  if (!isHandedOver()) saveCall(facts.context.project, facts.callKey(), open);
}

/** Does what must be done before the reply, now that the verdict is final. */
export async function settle(decided: NamedDecision[], facts: Facts, { room, canAsk }: Capacity): Promise<Settled> {
  const { event, context } = facts;
  const first = verdictOf(decided);
  let { stop } = first;
  if (stop?.decision === "ask" && !canAsk && event.kind === "before-tool")
    stop = (await import("./approvals.ts")).inPlaceOfAsking(context.project, event, facts.delivery, stop.reason);
  const steps = decided.flatMap(({ by, settle }) => (settle ? { by, run: () => settle({ stop }) } : []));
  const added = await decisionsFrom(steps, facts);
  const goesAhead = !context.isTrial && (event.kind !== "before-tool" || stop?.decision !== "deny");
  const keeping = decided.flatMap(({ by, checkpoint }) => (checkpoint && goesAhead ? { by, run: checkpoint } : []));
  added.push(...(await decisionsFrom(keeping, facts)));
  const decisions = [...decided, ...added];
  const verdict = { ...(added.length > 0 ? verdictOf(decisions) : first), stop };
  if (event.kind === "before-tool" && goesAhead) await attempt(facts, () => keepCall(event.call, decisions, facts));
  const { shown, keepRest } = fitToRoom(verdict.context ?? "", room, facts);

  async function record(): Promise<void> {
    if (context.isTrial) return;
    let isRepeat = false;
    await attempt(facts, async () => {
      isRepeat = !(await addToJournal(decisions, verdict, facts));
    });
    if (!isRepeat) {
      await attempt(facts, keepRest);
      for (const { record } of decisions)
        if (record) await attempt(facts, () => record(verdict, verdict.context ?? ""));
    }
    for (const call of await facts.endedCalls())
      await attempt(facts, async () => (await import("../call/ended-call.ts")).closeCall(call, facts));
  }
  return { reply: { context: shown, notice: verdict.notice, stop }, record };
}
