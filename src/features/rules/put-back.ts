// Puts back what a shell call plainly should not have done, and says so.

import { listed } from "../../core/base/words.ts";
import { amendCall } from "../../core/call/open-calls.ts";
import type { Decision } from "../../core/decision/decision.ts";
import type { Context } from "../../core/operation/context.ts";
import { inert } from "../../core/operation/frame.ts";
import { bestEffort } from "../../core/project/log.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { statOf } from "../../core/shell/disk.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import type { ObservedChange } from "../../core/worktree/originals.ts";
import { loadUndone } from "../undo/index.ts";
import type { Findings } from "./after-call.ts";
import { Attribution, type RanCall } from "./attribution.ts";
import { faultsAmong, isRefusal, noteFaults } from "./faults.ts";
import { tallyHits } from "./tally.ts";
import { linesOf, namesOf, sentenceOf } from "./wording.ts";

const { noteCommand, swap } = await loadUndone();

const LISTED = 8;

interface Fate {
  change: ObservedChange;
  isUndone: boolean;
  /** The entry that holds what was taken out. */
  id?: string;
  sentence: string;
}

function undoRefused({ changes, breaches }: Findings, attribution: Attribution, { project, actor }: Context): Fate[] {
  const refusals = Map.groupBy(breaches.filter(isRefusal), ({ path }) => path);
  const fates = new Map<string, Fate>();
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const sourceOf = ({ from = "" }: ObservedChange): ObservedChange | undefined => byPath.get(from);
  const doubtAbout = (change: ObservedChange): string | undefined => {
    try {
      return attribution.doubtAbout(change, sourceOf(change));
    } catch {
      return "it could not be compared with what the command read and wrote";
    }
  };
  const undo = (
    change: ObservedChange,
    cause: { why: string; message: string },
    doubt: string | undefined,
  ): boolean => {
    const { path, existed, exists, stats } = change;
    const left = (reason: string): Fate => ({
      change,
      isUndone: false,
      sentence: `${path} was not put back, since ${reason}.`,
    });
    let fate = left("it changed again just now");
    try {
      const { isDone, id } = doubt
        ? { isDone: false, id: undefined }
        : swap(project, { actor, root: project.root, path, ...cause }, stats, change.original());
      const kept = id && exists ? ` (\`rutter undo show ${id}\` shows what was there)` : "";
      // The hook of a call that ran beside this one may have done it.
      const isBack = (): boolean => {
        const now = `${project.root}/${path}`;
        return existed ? haveSameBytes(change.original() ?? "", now) : !statOf(now);
      };
      if (isDone || isBack())
        fate = { change, id, isUndone: true, sentence: `${path} was ${existed ? "put back" : "removed"}${kept}.` };
      else if (doubt) fate = left(doubt);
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
    const own = refusals.get(change.path);
    if (!own || fates.has(change.path)) continue;
    const messages = new Set(own.map(({ rule }) => rule.message.trim()));
    const cause = { why: namesOf(own).join(", "), message: redact([...messages].join(" ")) };
    const [source, doubt] = [sourceOf(change), doubtAbout(change)];
    // What was moved goes back where it came from first, so that it is never in neither place.
    const isSourceBack =
      !source || doubt || (fates.get(source.path)?.isUndone ?? undo(source, cause, doubtAbout(source)));
    const mayHold = !isSourceBack ? source : change.existed || source ? undefined : unexplained;
    undo(change, cause, doubt ?? (mayHold && `it may be all that is left of ${mayHold.path}`));
  }
  return [...fates.values()];
}

const safe = (parts: (string | false)[], joiner: string): string => redact(inert(parts.filter(Boolean).join(joiner)));

export function putBack(findings: Findings, call: RanCall): Decision {
  const { breaches, changes } = findings;
  const { context } = call;
  let fates: Fate[] = [];
  if (breaches.some(isRefusal)) {
    const attribution = new Attribution(call);
    const untold = safe([...linesOf(breaches), "What broke a rule was put back: see `rutter undo list`."], "\n");
    bestEffort(context.project, "hook after-shell", () => amendCall(context.project, call.key, { untold }));
    fates = undoRefused(findings, attribution, context);
  }
  const undone = new Set(fates.filter(({ isUndone }) => isUndone).map(({ change }) => change));
  const unasked = breaches.filter(({ rule }) => rule.level === "ask");
  const undonePaths = new Set([...undone].map(({ path }) => path));
  const standing = breaches.filter(({ path }) => !undonePaths.has(path ?? ""));
  const lines = [
    standing.length > 0 && "Files changed while that command ran, by it or by someone else.",
    ...linesOf(breaches),
    ...fates.slice(0, LISTED).map(({ sentence }) => sentence),
    fates.length > LISTED && `Of ${fates.length} files in all, ${undone.size} were put back: see \`rutter undo list\`.`,
    undone.size > 0 && "Whatever else the command did stands.",
    undone.size < fates.length &&
      "If you made a change that was left, correct it, or the turn's end and the commit are held.",
    standing.length > 0 && "If a change is not yours, it is someone else's work: leave it as it is, and tell the user.",
    unasked.length > 0 && "The user was not asked about this change. Tell them.",
  ];
  const told = [
    ...standing.filter(isRefusal).slice(0, 3).map(sentenceOf),
    ...fates.slice(0, 3).map(({ sentence }) => sentence),
    ...linesOf(unasked).map((line) => line.replace(/^Rutter /, "")),
  ];
  return {
    context: safe(lines, "\n"),
    notice: told.length > 0 ? safe([`Rutter (${namesOf(breaches).join(", ")}):`, ...told], " ") : undefined,
    ...(undone.size > 0 && {
      rulings: namesOf(breaches.filter(isRefusal)).map((rule) => ({ pack: "project", rule, level: "deny" })),
      withheld: `Put back after a shell command: ${listed([...undonePaths], LISTED)}`,
    }),
    record() {
      for (const { id } of fates) if (id) noteCommand(context, id, call.command);
      noteFaults(
        context,
        faultsAmong(
          changes.filter((change) => !undone.has(change)),
          breaches,
          context.actor,
        ),
      );
      tallyHits(context, breaches);
    },
  };
}
