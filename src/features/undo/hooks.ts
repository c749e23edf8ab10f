// When the work is kept, and what the agent and the person hear of a loss.

import { within } from "../../core/base/pause.ts";
import { listed, startOf } from "../../core/base/words.ts";
import { addMarks, hasMark } from "../../core/call/actor-marks.ts";
import type { HookEvent } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import { openCalls, type StoredCall } from "../../core/call/open-calls.ts";
import type { Decision, Decisions } from "../../core/decision/decision.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { logFailure } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { authorsIn, goesOnUnseen, leftRunningBy, noteOf, SOMEONE } from "./authors.ts";
import { limitsOf } from "./configured.ts";
import { keepDeletedWorktrees, keepWork } from "./keeper.ts";
import { type Checkpoint, type KeptFile, storeOf } from "./store.ts";

/** For git's list of the files. */
const PATIENCE_MS = 4000;

const LEFT_RUNNING = "left-running";
const WARNED = "checkpoint-warning";

const SHORTFALLS = { time: "there was too much to copy at once", space: "the disk is full" };

function lineOf({ id, root, command }: Checkpoint, lost: KeptFile[], { project }: Context): string {
  const named = (files: KeptFile[]): string =>
    listed(files.map(({ path }) => (root === project.root ? path : `${root}/${path}`)));
  const [kept, unkept] = [lost.filter(({ content }) => content), lost.filter(({ content }) => !content)];
  const [first = "", ...more] = command?.split("\n") ?? [];
  const call = first ? `\`${startOf(first, 60)}${first.length > 60 || more[0] ? "…" : ""}\`` : "an earlier command";
  const how = (["removed", "replaced"] as const).filter((fate) => lost.some((file) => file.fate === fate));
  const parts = [
    `Rutter: uncommitted work in ${named(lost)} was ${how.join(" or ")} while ${call} ran.`,
    kept.length > 0 && `\`rutter undo show ${id}\` shows it, and \`rutter undo restore ${id}\` brings it back.`,
    unkept.length > 0 && `No copy was kept of ${named(unkept)}.`,
  ];
  return inert(parts.filter(Boolean).join(" ").replaceAll("\n", " "));
}

/** A loss by a call that still runs waits for that call's end. */
function tellLosses(context: Context, ended: StoredCall[]): Decision[] {
  const store = storeOf(context);
  const untold = store
    .checkpoints("id IN (SELECT id FROM file WHERE isUntold)")
    .filter(({ actor }) => sessionOf(actor) === sessionOf(context.actor));
  const running = (untold.length > 0 ? openCalls(context.project) : [])
    .filter((call) => !goesOnUnseen(call) && !ended.some(({ key }) => key === call.key))
    .map(({ key }) => key);
  return untold
    .filter(({ call }) => !running.includes(call))
    .map((checkpoint) => {
      const lost = store.filesOf(checkpoint.id).filter(({ isUntold }) => isUntold);
      const line = lineOf(checkpoint, lost, context);
      return { context: line, notice: line, record: () => store.markTold(checkpoint.id) };
    });
}

/** Once in a session. */
function warnOf(reason: string, context: Context): Decision | undefined {
  if (hasMark(context, WARNED, reason)) return undefined;
  return {
    notice: `Rutter could not keep a copy of all uncommitted work, since ${reason}.`,
    record: () => addMarks(context, WARNED, [reason]),
  };
}

async function checkpoint(event: HookEvent, facts: Facts): Promise<Decisions> {
  const [here, ended] = [facts.here(), await facts.endedCalls()];
  const places = [...ended.map(({ context }) => context), ...(event.kind === "before-tool" ? [facts.atWork()] : [])];
  const worktrees = new Map([...places, here].map((context) => [context.project.root, context]));
  // Before a prompt it was the person's turn.
  const otherwise = event.kind !== "prompt" && hasMark(here, LEFT_RUNNING, "") ? leftRunningBy(here.actor) : SOMEONE;
  const warnings: Decisions[] = [];
  try {
    for (const [root, context] of worktrees) {
      const files = await within(PATIENCE_MS, facts.files(context.project));
      const shortfall = files
        ? await keepWork(context, files, authorsIn(here.project, root, ended, otherwise, event.kind === "prompt"))
        : "time";
      if (shortfall) warnings.push(warnOf(SHORTFALLS[shortfall], here));
    }
    if (event.kind !== "before-tool" && here.project.commonDir)
      await keepDeletedWorktrees(here, (root) => authorsIn(here.project, root, ended));
    const isLeftRunning =
      !("call" in event) && ended.some(({ mayEndUnseen, changesOnlyNamed }) => mayEndUnseen && !changesOnlyNamed);
    return [
      warnings,
      tellLosses(here, ended),
      isLeftRunning ? { record: () => addMarks(here, LEFT_RUNNING, [""]) } : undefined,
    ];
  } catch (error) {
    logFailure(here.project, "checkpoint", error);
    const { code } = (await import("../../core/store/explain.ts")).explain(error, here.project.stateDir);
    return warnOf(code === "disk_full" ? SHORTFALLS.space : `of a fault (${code}). Run \`rutter doctor\``, here);
  }
}

export async function decide(event: HookEvent, facts: Facts): Promise<Decision | undefined> {
  const { project } = facts.context;
  if (!hasState(project) || limitsOf(project).keep_days === 0) return undefined;
  const keep = (): Promise<Decisions> => checkpoint(event, facts);
  if (event.kind !== "before-tool" || !facts.mayChangeFiles()) return { checkpoint: keep };
  return { checkpoint: keep, watch: { patienceMs: PATIENCE_MS, note: noteOf(event.call, facts) } };
}
