// What a call did to the worktree, observed once for every feature.

import { once } from "../base/once.ts";
import { journalOf, type Line } from "../journal/journal.ts";
import type { Context } from "../operation/context.ts";
import { worktreeOf } from "../operation/worktrees.ts";
import { headMovesSince } from "../project/head.ts";
import { type Project, worktreeAt } from "../project/project.ts";
import { hasState } from "../project/state.ts";
import { absolute } from "../shell/paths.ts";
import { changesIn } from "../worktree/from-git.ts";
import type { Difference, Mark, Origin } from "../worktree/mark.ts";
import { differencesFrom, differencesSince } from "../worktree/mark.ts";
import type { ObservedChange } from "../worktree/originals.ts";
import { Originals } from "../worktree/originals.ts";
import { ownPath } from "./effects.ts";
import type { EventOf } from "./event.ts";
import type { Facts } from "./facts.ts";
import { markedNow } from "./marking.ts";
import type { StoredCall } from "./open-calls.ts";
import { amendCall, dropCall, isNamed, saveCall } from "./open-calls.ts";

/** Some file systems count whole seconds, or pairs of them. */
export const isAfter = (time: number, since: number): boolean => time >= since - (time % 1000 === 0 ? 2000 : 0);

/** From a call's end until its hook has started. */
const HOOK_DELAY_MS = 1500;

export interface EndedCall extends StoredCall {
  /** In the worktree that was marked. */
  context: Context;
  /** It goes on running, and is seen to when the turn ends. */
  goesOn: boolean;
  /** False where it may never have run, or ran so long that its changes may be anyone's. */
  isSure: boolean;
  /** Everything that changed since the mark. */
  changes(): Promise<(ObservedChange & { isEdit: boolean; isIndexed: boolean })[]>;
  /** Without the files that git placed. */
  edits(): Promise<ObservedChange[]>;
  /** It was made while the call waited for permission, and so by someone else. */
  isEarlier(change: ObservedChange): boolean;
  /** What git logged of HEAD meanwhile, which also shows the git that a script ran. */
  headMoves(): string[];
}

function ended(call: StoredCall, facts: Facts): EndedCall {
  const { event } = facts;
  const project = worktreeAt(facts.context.project, call.root);
  const context = { ...facts.context, project };
  const isReported = "call" in event;
  const goesOn = isReported && (call.inBackground || ("isRunning" in event && event.isRunning === true));
  // With no word of its end, a call was most likely refused, and only a file that it names may be its doing.
  const mayHaveRun = isReported || call.inBackground || call.mayEndUnseen === true;

  const durationMs = "durationMs" in event ? event.durationMs : undefined;
  const began = Math.max(call.since, Date.now() - (durationMs ?? Number.POSITIVE_INFINITY) - HOOK_DELAY_MS);

  const headMoves = once(() => headMovesSince(project, call.reflogAt).map(({ verb }) => verb));

  const changes = once(async () => {
    if (goesOn || project.root !== call.root) return [];
    const files = call.mark.listing ? await facts.files(project) : undefined;
    const all = await differencesSince(call.mark, worktreeOf(context), files);
    const differences = mayHaveRun ? all : all.filter(({ path }) => isNamed(call, path));
    const hasPlaced = call.git !== undefined || headMoves().some((move) => move !== "commit");
    const committed = once(
      () => new Set(headMoves().at(-1) === "commit" ? changesIn(project.root, "HEAD").map(({ path }) => path) : []),
    );
    // After git has placed files, one that matches the index is its doing.
    const isEdit = ({ path, isIndexed }: Difference): boolean =>
      call.git !== "alone" && (!hasPlaced || !isIndexed || isNamed(call, path) || committed().has(path));
    const observed = facts.held.use(new Originals(project)).changesOf(differences);
    return (
      observed
        .map((change, at) => ({
          ...(differences[at] as Difference),
          ...change,
          isEdit: isEdit(differences[at] as Difference),
        }))
        // Such a file was there all along, and is seen only now because git no longer ignores it.
        .filter(({ existed, stats }) => existed || (stats && isAfter(stats.ctimeMs, call.since)))
    );
  });

  return {
    ...call,
    context,
    goesOn,
    isSure: isReported || !mayHaveRun || (call.inBackground && !call.isCarried),
    changes,
    edits: async () => (await changes()).filter(({ isEdit }) => isEdit),
    isEarlier: ({ stats, from }) => stats !== undefined && !from && !isAfter(stats.ctimeMs, began),
    headMoves,
  };
}

/** A file tool says what it wrote, even where nothing was kept from before. */
function unmarkedEdit(event: EventOf<"after-edit">, facts: Facts): StoredCall {
  const { project, actor } = facts.atWork();
  const { cwd } = facts.surroundings();
  const own = (path: string): string[] => [ownPath(absolute(path, cwd), project, true) ?? []].flat();
  const named = facts.effects().writes.flatMap(({ path }) => own(path));
  const created = event.created.flatMap(own);
  const mark: Mark = { signatures: named.map((path) => [path, created.includes(path) ? "" : "unknown"]) };
  const place = { actor, root: project.root, key: facts.callKey(), since: 0, reflogAt: Number.POSITIVE_INFINITY };
  return { ...place, mark, named, inBackground: false, requests: {} };
}

export function endedCalls(open: StoredCall[], facts: Facts): EndedCall[] {
  const { event } = facts;
  return (open.length === 0 && event.kind === "after-edit" ? [unmarkedEdit(event, facts)] : open).map((call) =>
    ended(call, facts),
  );
}

export interface Turn {
  /** In the worktree that it is about. */
  context: Context;
  startedAt: number;
  /** Whether any call could have changed files. */
  hasWorked: boolean;
  /** The edited files that are not as they were before. */
  changes(): Promise<ObservedChange[]>;
}

export async function turnsOf(facts: Facts): Promise<Turn[]> {
  const { project: here, actor } = facts.here();
  const { startedAt, lines } = hasState(here) ? journalOf(facts.here()).turnOf(actor) : { startedAt: 0, lines: [] };
  const left = (await facts.endedCalls()).filter(({ isSure }) => isSure);
  // A subagent answers for a worktree of its own, where it may still be at work.
  const elsewhere = [...lines.filter((line) => line.actor === actor && line.edits.length > 0), ...left];
  return [...new Set([here.root, ...elsewhere.map(({ root }) => root)])].flatMap((root) => {
    const project = worktreeAt(here, root);
    const isThere = (one: { root: string }): boolean => one.root === root;
    return isThere(project)
      ? { startedAt, ...workOf(lines.filter(isThere), left.filter(isThere), project, facts) }
      : [];
  });
}

function workOf(lines: Line[], left: EndedCall[], project: Project, facts: Facts): Omit<Turn, "startedAt"> {
  const context = { ...facts.context, project };
  const changes = once(async () => {
    const origins = new Map<string, Origin>();
    const edits = [
      ...lines.map((line) => line.edits),
      ...(await Promise.all(left.map((call) => call.edits().catch(() => [])))),
    ];
    for (const { path, origin } of edits.flat()) origins.getOrInsert(path, origin);
    const files = origins.values().some((origin) => origin && "version" in origin)
      ? await facts.files(project)
      : undefined;
    return facts.held.use(new Originals(project)).changesOf(await differencesFrom(origins, worktreeOf(context), files));
  });
  return { context, hasWorked: lines.length + left.length > 0, changes };
}

/** Once the event is recorded. Work that outlives a turn is marked anew. */
export async function closeCall(call: EndedCall, facts: Facts): Promise<void> {
  const { event } = facts;
  const { project } = call.context;
  if (call.goesOn) return amendCall(project, call.key, { inBackground: true });
  if (!("hasBackgroundWork" in event && event.hasBackgroundWork && call.inBackground))
    return dropCall(project, call.key);
  const marked = await markedNow(facts, project, call.named, Object.values(call.requests), true);
  saveCall(project, call.key, {
    actor: call.actor,
    requests: call.requests,
    ...marked,
    inBackground: true,
    isCarried: true,
  });
}
