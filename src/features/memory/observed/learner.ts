// Learns from one shell call after another, whether they end now or stand in an old transcript.

import type { Context } from "../../../core/operation/context.ts";
import type { Failed } from "./failed.ts";
import type { Outcome, Ran } from "./outcome.ts";
import { type Part, runsTests } from "./parts.ts";
import { isLookup, isSameCommand, remedyFor, rewritesCode } from "./remedies.ts";
import { hasObservations, type Observations, openObservations, programOf } from "./store.ts";
import { type Failing, noteEdit, type Trail } from "./trail.ts";
import { isTriggered, type Meeting, type Trap, trapFrom } from "./traps.ts";

const FAILING_KEPT = 8;
const STEPS_KEPT = 4;
const KEYS_KEPT = 60;

export interface SeenCall extends Outcome {
  call: string;
  session: string;
  actor: string;
  at: number;
  isKnown?: boolean;
}

export const meetingOf = (failed: Failed, { session, at, typed }: SeenCall): Meeting => ({
  ...failed,
  session,
  at,
  typed,
});

const choosesTests = ({ words }: Part): boolean =>
  words.some((word) => /^(?:-run|-k|-t|--grep|--filter|--test-?name-?pattern)\b/i.test(word));

const isNarrower = (now: Part, was: Part): boolean =>
  runsTests(now) && choosesTests(now) && !(choosesTests(was) && isSameCommand(now, was));

/** Whether its passing shows that a failing command passes too, which a run of fewer tests does not. */
export const isMendedBy = ({ part: was }: Failing, { part, end }: Ran): boolean =>
  end === "passed" && part.key === was.key && part.works === was.works && !isNarrower(part, was);

export class Learner {
  /** The traps whose memories may now have to change. */
  readonly changed = new Map<string, Trap>();
  private readonly store: Observations;

  constructor(
    private readonly context: Context,
    private readonly isLive: boolean,
  ) {
    this.store = context.resources.use(openObservations);
  }

  take(seen: SeenCall, trail: Trail): void {
    const { failed } = seen;
    if (seen.edits) noteEdit(trail);
    for (const ran of seen.ran) this.afterRun(ran, seen, trail);
    // A tool that found fault with the code has at least been started the right way.
    if (failed?.kind === "code" && failed.isSure)
      this.findRemedies({ part: failed.part, end: "quiet" }, seen, trail, true);
    if (seen.passedAllTests) for (const one of trail.failing) one.isInDoubt ||= runsTests(one.part);
    if (failed || seen.ran.some(({ part }) => part.works))
      for (const one of trail.failing) if (one.actor === seen.actor && one.calls < 99) one.calls++;
    if (failed) this.afterFailure(failed, seen, trail);
  }

  private findRemedies({ part, end }: Ran, seen: SeenCall, trail: Trail, onlyUsage = false): void {
    trail.failing = trail.failing.filter((failing) => {
      const isShown =
        end === "passed" ||
        (end === "quiet" && (failing.blamed || failing.kind === "pattern" || failing.kind === "path"));
      if (!isShown || failing.actor !== seen.actor || seen.runsDownload || (onlyUsage && !failing.blamed)) return true;
      const remedy =
        remedyFor(failing, failing, part) ??
        (failing.isEdited && isMendedBy(failing, { part, end }) ? "edit" : undefined);
      if (!remedy) return true;
      this.store.addRemedy(failing.call, remedy);
      this.review(failing.id);
      return remedy !== "edit" && remedy.kind === "next";
    });
  }

  private afterRun(ran: Ran, seen: SeenCall, trail: Trail): void {
    const { part, end } = ran;
    this.findRemedies(ran, seen, trail);
    if (rewritesCode(part)) noteEdit(trail);
    trail.failing = trail.failing.filter((failing) => !isMendedBy(failing, ran));
    for (const failing of trail.failing) {
      if (failing.part.key === part.key)
        failing.isInDoubt ||= isSameCommand(failing.part, part) && !isNarrower(part, failing.part);
      else if (part.works && !seen.runsDownload) failing.steps = [...failing.steps, part].slice(-STEPS_KEPT);
    }
    if (end !== "unseen" && !isLookup(part) && hasObservations(this.context.project)) this.notePass(ran, seen, trail);
    if (part.works && !trail.done.includes(part.key)) trail.done = [...trail.done, part.key].slice(-KEYS_KEPT);
  }

  private notePass({ part, end }: Ran, { at, session }: SeenCall, trail: Trail): void {
    for (const { id, trigger, passedAt, passedIn, failedAt } of this.store.open(programOf(part.words))) {
      const isNews = at > passedAt && (passedAt < failedAt || (passedIn !== session && !trail.met.includes(id)));
      // After the step that it needs, its working is what the lesson says.
      if (!isNews || !isTriggered(trigger, part) || trigger.steps.some((key) => trail.done.includes(key))) continue;
      if (end !== "passed" && !this.store.meetings(id).at(-1)?.blamed) continue;
      this.store.addPass(id, at, trail.met.includes(id) ? undefined : session);
      this.review(id);
    }
  }

  private afterFailure(failed: Failed, seen: SeenCall, trail: Trail): void {
    const { call, actor, typed, at, isKnown = false } = seen;
    const before = trail.failing.find(({ part }) => part.key === failed.part.key);
    const failing: Failing = {
      ...failed,
      ...{ call, actor, typed, calls: 0, isEdited: false, steps: [], isInDoubt: false },
      times: before?.id === failed.id && isSameCommand(before.part, failed.part) ? before.times + 1 : 1,
      firstAt: before?.firstAt ?? at,
      isKnown: isKnown || Boolean(before?.isKnown),
    };
    trail.failing = [...trail.failing.filter((one) => one !== before), failing].slice(-FAILING_KEPT);
    // A failure that printed nothing is a test or a search saying no.
    if (!failed.line || (require("./lessons.ts") as typeof import("./lessons.ts")).wasErased(failed.id, this.context))
      return;
    trail.met = [...new Set([...trail.met, failed.id])].slice(-KEYS_KEPT);
    this.store.addMeeting(call, meetingOf(failed, seen), this.isLive);
    this.review(failed.id);
  }

  private review(id: string): void {
    const meetings = this.store.meetings(id);
    if (meetings.length === 0) return;
    const trap = trapFrom(meetings, this.store.passes(id));
    this.store.summarise(trap);
    this.changed.set(id, trap);
  }
}
