// Judges what a shell call did to files, and puts back what it plainly should not have done.
import { listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Outcome } from "../../core/operation/events.ts";
import { inert } from "../../core/operation/frame.ts";
import { logFailure } from "../../core/project/log.ts";
import { redact } from "../../core/secrets/credentials.ts";
import { Attribution, type Ending, headMoves, isNamed } from "./attribution.ts";
import { judge } from "./engine.ts";
import { namesOf } from "./history.ts";
import type { Breach } from "./model.ts";
import { changesSince, differingFrom, isSeenBy, type Manifest, type ShellChange } from "./snapshot.ts";
import { worldOf } from "./world.ts";

const LISTED = 8;

export interface Aftermath {
  changes: ShellChange[];
  breaches: Breach[];
}

/** Files that git itself placed are not edits: after it has, one that matches the index is its doing. */
export async function aftermathOf(
  dir: string,
  manifest: Manifest,
  { project, agent = "main" }: Context,
): Promise<Aftermath> {
  if (manifest.git === "alone") return { changes: [], breaches: [] };
  const moves = headMoves(project, manifest);
  const hasPlaced = manifest.git !== undefined || moves.some((move) => move !== "commit");
  const edited = hasPlaced ? new Set((await differingFrom(undefined, project, manifest.rules)).keys()) : undefined;
  if (edited && moves.at(-1) === "commit") {
    for (const { path } of (await import("../../core/worktree/from-git.ts")).changesIn(project.root, "HEAD"))
      edited.add(path);
  }
  const changes = await changesSince(
    project,
    dir,
    manifest,
    (path) => !edited || edited.has(path) || isNamed(manifest, path),
  );
  const breaches =
    changes.length > 0
      ? await judge({ moment: "change", agent, changes, world: worldOf(project) }, manifest.rules, project)
      : [];
  return { changes, breaches: breaches.filter(({ rule, path }) => !manifest.told.includes(`${rule.name} ${path}`)) };
}

export const isRefusal = ({ rule, unchecked }: Breach): boolean => rule.level === "deny" && !unchecked;

/** For the end of the turn and the commit gate: the faults that were left, and the changes that are surely the call's. */
export async function remember(
  { changes, breaches }: Aftermath,
  manifest: Manifest,
  context: Context,
  isSure = true,
): Promise<void> {
  const atTurnEnd = isSure ? manifest.rules.filter(({ at }) => at.includes("turn-end")) : [];
  const refusals = Map.groupBy(breaches.filter(isRefusal), ({ path }) => path);
  const watched = changes.filter(({ path }) => refusals.has(path) || isSeenBy(atTurnEnd, path));
  if (watched.length > 0)
    (await import("./turn-changes.ts")).noteChanges(context, watched, ({ path }) => namesOf(refusals.get(path) ?? []));
}

interface Fate {
  change: ShellChange;
  isUndone: boolean;
  sentence: string;
}

async function putBack(
  { changes, breaches }: Aftermath,
  attribution: Attribution,
  { project, actor }: Context,
): Promise<Fate[]> {
  const { swap } = await import("./undo.ts");
  const refusals = Map.groupBy(breaches.filter(isRefusal), ({ path }) => path);
  const fates = new Map<string, Fate>();
  const undo = (change: ShellChange, why: string, knownDoubt?: string): boolean => {
    const { path, existed, exists, stats } = change;
    const left = (reason: string): Fate => ({
      change,
      isUndone: false,
      sentence: `${path} was not put back, since ${reason}.`,
    });
    let fate = left("it changed again just now");
    try {
      const doubt = knownDoubt ?? attribution.doubtAbout(change);
      const { isDone, id } = doubt
        ? { isDone: false, id: undefined }
        : swap(project, { actor, root: project.root, path, why }, stats, change.original());
      const kept = id && exists ? ` (\`rutter undo show ${id}\` prints what was there)` : "";
      if (doubt) fate = left(doubt);
      else if (isDone)
        fate = { change, isUndone: true, sentence: `${path} was ${existed ? "put back" : "removed"}${kept}.` };
      else if (id) fate = left(`another program wrote it anew as it was being put back${kept}`);
    } catch (error) {
      fate = left(`it could not be put back (${Object(error).code ?? "unknown"})`);
    }
    fates.set(path, fate);
    return fate.isUndone;
  };

  const moved = new Set(changes.map(({ from }) => from));
  const unexplained = changes.find(({ path, exists }) => !exists && !moved.has(path) && !refusals.has(path));
  for (const change of changes) {
    const why = namesOf(refusals.get(change.path) ?? []).join(", ");
    if (!why || fates.has(change.path)) continue;
    // What was moved goes back where it came from first, so that it is never in neither place.
    const source = changes.find(({ path }) => path === change.from);
    const isSourceBack = !source || (fates.get(source.path)?.isUndone ?? undo(source, why));
    const mayHold = !isSourceBack ? source : change.existed || source ? undefined : unexplained;
    undo(change, why, mayHold && `it may be all that is left of ${mayHold.path}`);
  }
  return [...fates.values()];
}

export async function settle(
  aftermath: Aftermath,
  dir: string,
  manifest: Manifest,
  ending: Ending,
  context: Context,
): Promise<Outcome | undefined> {
  const { breaches, changes } = aftermath;
  if (breaches.length === 0) return void (await remember(aftermath, manifest, context));
  const [{ linesOf }, { tallyHits }] = await Promise.all([import("./wording.ts"), import("./tally.ts")]);
  const fates = breaches.some(isRefusal)
    ? await putBack(aftermath, new Attribution(context.project, manifest, ending, dir), context)
    : [];
  const undone = new Set(fates.filter(({ isUndone }) => isUndone).map(({ change }) => change));
  tallyHits(context, breaches);
  if (undone.size > 0) {
    const rulings = namesOf(breaches.filter(isRefusal)).map((rule) => ({ rule }));
    const call = `Put back after a shell command: ${listed(
      [...undone].map(({ path }) => path),
      LISTED,
    )}`;
    (await import("../guard/log.ts")).record(context, call, { decision: "deny", shadow: false, rulings });
  }
  // The agent must hear of a file that was put back, whatever else fails.
  await remember({ changes: changes.filter((change) => !undone.has(change)), breaches }, manifest, context).catch(
    (error) => logFailure(context.project, "turn changes", error),
  );

  const unasked = breaches.filter(({ rule }) => rule.level === "ask");
  const lines = [
    ...linesOf(breaches),
    ...fates.slice(0, LISTED).map(({ sentence }) => sentence),
    fates.length > LISTED && `Of ${fates.length} files in all, ${undone.size} were put back: see \`rutter undo list\`.`,
    undone.size > 0 && "Whatever else the command did stands.",
    undone.size < fates.length &&
      "Correct what was left, or the turn's end and the commit are held. If you did not make that change, leave it and tell the user.",
    unasked.length > 0 && "The user was not asked about this change, as they should have been. Tell them.",
  ];
  const told = [
    ...fates.slice(0, 3).map(({ sentence }) => sentence),
    ...linesOf(unasked).map((line) => line.replace(/^Rutter /, "")),
  ];
  const safe = (parts: (string | false)[], joiner: string): string => redact(inert(parts.filter(Boolean).join(joiner)));
  return {
    context: safe(lines, "\n"),
    notice: told.length > 0 ? safe([`Rutter (${namesOf(breaches).join(", ")}):`, ...told], " ") : undefined,
  };
}
