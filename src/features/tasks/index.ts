import { worktreeFor } from "../../core/call/effects.ts";
import type { HookEvent } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import type { Decider, Decision, Decisions } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import type { Holdings } from "./board.ts";
import { holdingsOf } from "./board.ts";
import { boardOf, storeOf } from "./store.ts";

export type { TaskView } from "./views.ts";

export const load = () => import("./feature.ts");

/** The commands that must start quickest, by their first word. */
export const quickCommands = { control: async () => (await import("./control.ts")).CONTROL_COMMANDS };

/** As long as a harness lets a hook take, less what the rest needs. */
const WATCH_PATIENCE_MS = 8000;

const violations = () => import("./violations.ts");

/** Renews leases, and brings messages. Its failure must not cost a refusal. */
async function keepUp({ worker, held }: Holdings, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  const [{ change }, { renewInUse }, { deliver }] = await Promise.all([
    import("./expiry.ts"),
    import("./leases.ts"),
    import("./delivery.ts"),
  ]);
  return [
    { record: () => held.length > 0 && change(context, (store) => renewInUse(store, held, worker.actor)) },
    { settle: () => deliver(worker, facts) },
  ];
}

async function judge(event: HookEvent, holdings: Holdings, facts: Facts): Promise<Decision | undefined> {
  const { context } = facts;
  const isIsolated = holdings.held.some(({ isolated }) => isolated);
  if (event.kind === "before-tool" && holdings.live.length > 0) {
    const { writes, deletes, runs } = facts.effects();
    if (writes.length + deletes.length === 0 && runs.every(({ program, onlyReads }) => onlyReads && program !== "git"))
      return undefined;
    const { violationsOf, wordsFor } = await violations();
    const found = await violationsOf(
      facts.effects(),
      shellActionOf(event.call) !== undefined,
      holdings,
      context.project,
    );
    if (found[0])
      return { stop: { decision: "deny", reason: inert(`Rutter: not yours to change.\n${wordsFor(found)}`) } };
    return isIsolated && shellActionOf(event.call) && facts.mayChangeFiles()
      ? { watch: { patienceMs: WATCH_PATIENCE_MS } }
      : undefined;
  }
  const [call] =
    isIsolated && (event.kind === "after-shell" || event.kind === "shell-failed") ? await facts.endedCalls() : [];
  if (!call) return undefined;
  const { straysAfter, wordsFor } = await violations();
  const strays = await straysAfter(call, holdings, context.project);
  const advice =
    "If you made these changes, take them back: the task cannot be completed with them. If not, leave them, and tell the user.";
  return (
    strays[0] && {
      context: inert(`Rutter: files that are not yours changed during that command.\n${wordsFor(strays)}\n${advice}`),
    }
  );
}

/** A command that begins with `cd` is run where that leads. */
function placeOf(event: HookEvent, facts: Facts): Context {
  const here = facts.here();
  if (!("call" in event && shellActionOf(event.call))) return here;
  return { ...here, project: worktreeFor({ ...facts.effects(), writes: [], deletes: [] }, here.project) };
}

async function duringWork(event: HookEvent, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  const board = boardOf(context);
  if (!board) return undefined;
  const holdings = holdingsOf(board, placeOf(event, facts));
  const { actor, root } = holdings.worker;
  const hasMoved =
    event.kind === "before-tool" && shellActionOf(event.call) && (board.places.get(actor) ?? root) !== root;
  return [
    hasMoved && !context.isTrial
      ? { record: ({ stop }) => !stop && storeOf(context).change(() => storeOf(context).noteIn(actor, root)) }
      : undefined,
    await judge(event, holdings, facts),
    holdings.needsStore && !facts.context.isTrial ? await keepUp(holdings, facts) : undefined,
  ];
}

async function decide(event: HookEvent, facts: Facts): Promise<Decisions> {
  const { context } = facts;
  const noteEnd = async (): Promise<void> => (await import("./opening.ts")).noteEnd(context);
  switch (event.kind) {
    case "session-start":
    case "subagent-start": {
      const { briefing, noteStart } = await import("./opening.ts");
      const worker = { actor: context.actor, agent: context.agent, root: facts.here().project.root };
      // A cleared session takes its tasks up again, and only then can be told of them.
      async function settle(): Promise<Decisions> {
        noteStart(worker, event.kind === "session-start" && event.cause === "cleared", context);
        const { needsStore, ...holdings } = holdingsOf(storeOf(context).board(), facts.here());
        const mail =
          needsStore && !context.isTrial
            ? await (await import("./delivery.ts")).deliver(holdings.worker, facts)
            : undefined;
        return [{ context: briefing(worker, context) }, mail];
      }
      return { settle };
    }
    case "turn-end":
    case "subagent-end": {
      const board = boardOf(context);
      const loop = board?.hasLoops
        ? (await import("./loops.ts")).wantsOfLoop(
            board.places.get(context.actor) ?? facts.here().project.root,
            context,
          )
        : undefined;
      return [loop, { record: ({ stop }) => event.kind === "subagent-end" && !stop && noteEnd() }];
    }
    case "session-end":
      return { record: noteEnd };
    case "before-compact":
      return undefined;
    default:
      return duringWork(event, facts);
  }
}

export const deciders: Decider[] = [{ name: "tasks", decide }];
