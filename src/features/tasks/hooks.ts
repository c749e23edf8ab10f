import type { HookHandler } from "../../core/operation/component.ts";
import type { Context } from "../../core/operation/context.ts";
import type { HookEvent, Outcome } from "../../core/operation/events.ts";
import { inert } from "../../core/operation/frame.ts";
import { combined } from "../../core/operation/outcomes.ts";
import { logFailure } from "../../core/project/log.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { surelyOnlyLooks } from "../../core/shell/looking.ts";
import { readBoard } from "./board.ts";
import { type Standing, standingOf } from "./lookout.ts";

const NO_BOARD = { leases: [], mail: [], hasLoops: false };

async function fromStore(cwd: string, context: Context): Promise<Standing> {
  const board = (await import("./expiry.ts")).currentStore(context).board();
  return standingOf(board, { ...context, cwd }, context.project);
}

/** Renews leases, and brings messages. Its failure must not cost a refusal. */
async function keepUp({ worker, held }: Standing, context: Context): Promise<Outcome | undefined> {
  try {
    const [{ change }, { renewInUse }, { deliver }] = await Promise.all([
      import("./expiry.ts"),
      import("./leases.ts"),
      import("./delivery.ts"),
    ]);
    if (held.length > 0) change(context, (store) => renewInUse(store, held, worker.actor));
    return { context: deliver(worker, context) };
  } catch (error) {
    logFailure(context.project, "hook tasks", error);
    return undefined;
  }
}

async function judge(event: HookEvent, standing: Standing, context: Context): Promise<Outcome | undefined> {
  if (event.kind === "after-shell" || event.kind === "shell-failed") {
    if (!standing.held.some(({ isolated }) => isolated) || surelyOnlyLooks(event.command)) return undefined;
    const { straysAfter, wordsFor } = await import("./trespasses.ts");
    const strays = straysAfter(event.durationMs, standing);
    const advice = "Put them back with `git restore`, or delete new ones. The task cannot be completed with them.";
    return (
      strays[0] && {
        context: inert(`Rutter: that command changed files that are not yours.\n${wordsFor(strays)}\n${advice}`),
      }
    );
  }
  if (event.kind !== "before-tool" || standing.live.length === 0) return undefined;
  const { action } = event;
  if (action?.kind !== "write" && (action?.kind !== "shell" || surelyOnlyLooks(action.command))) return undefined;
  const { trespassesOf, wordsFor } = await import("./trespasses.ts");
  let found = await trespassesOf(action, event, standing, context.project);
  // The store has the last word on a refusal.
  const stored = found.length > 0 ? await fromStore(event.cwd, context).catch(() => standing) : standing;
  if (!Bun.deepEquals(stored, standing)) found = await trespassesOf(action, event, stored, context.project);
  return found[0] && { stop: { decision: "deny", reason: inert(`Rutter: not yours to change.\n${wordsFor(found)}`) } };
}

async function duringWork(event: HookEvent, context: Context): Promise<Outcome | undefined> {
  const cwd = event.cwd ?? context.project.root;
  const standing = await readBoard(context.project).then(
    (board) => standingOf(board ?? NO_BOARD, { ...context, cwd }, context.project),
    () => fromStore(cwd, context),
  );
  const verdict = await judge(event, standing, context);
  return combined([verdict, standing.needsStore && !context.isTrial ? await keepUp(standing, context) : undefined]);
}

export const onEvent: HookHandler = async (event, context) => {
  const { project, actor, agent } = context;
  const root = async (): Promise<string> => (await worktreeAt(project, event.cwd ?? project.root)).root;
  switch (event.kind) {
    case "session-start":
    case "subagent-start": {
      const { briefing, noteStart } = await import("./opening.ts");
      const worker = { actor, agent, root: await root() };
      noteStart(worker, event.kind === "session-start" && event.cause === "cleared", context);
      return combined([{ context: briefing(worker, context) }, await duringWork(event, context)]);
    }
    case "turn-end":
    case "subagent-end": {
      const mayLoop = (await readBoard(project))?.hasLoops;
      const outcome = mayLoop ? await (await import("./loops.ts")).holdForLoop(await root(), context) : undefined;
      if (event.kind === "subagent-end" && !outcome?.stop) (await import("./opening.ts")).noteEnd(context);
      return outcome;
    }
    case "session-end":
      return void (await import("./opening.ts")).noteEnd(context);
    case "before-compact":
      return undefined;
    default:
      return duringWork(event, context);
  }
};
