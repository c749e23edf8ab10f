import { shortHash } from "../../../core/base/short-hash.ts";
import { surroundingsOf } from "../../../core/call/effects.ts";
import type { Transcript } from "../../../core/call/transcript.ts";
import type { Context } from "../../../core/operation/context.ts";
import { ensureState } from "../../../core/project/state.ts";
import { isWithin } from "../../../core/shell/paths.ts";
import { Learner, type SeenCall } from "./learner.ts";
import { commonestTraps, keepLessons } from "./lessons.ts";
import { outcomeOf } from "./outcome.ts";
import { openObservations } from "./store.ts";
import { noteEdit, type Trail, trailFrom } from "./trail.ts";

/** So that a hook never waits long for the store. */
const CALLS_AT_ONCE = 100;

export interface Learned {
  /** Of those that had something new. */
  transcripts: number;
  calls: number;
  /** How many observed lessons are now live. */
  lessons: number;
}

/** With no call, it is an edit. It holds none of the call's output, so that all of them fit in memory. */
interface Happening {
  at: number;
  trail: Trail;
  seen?: SeenCall;
}

function* happeningsIn(
  transcript: Transcript,
  fromByte: number,
  trail: Trail,
  known: Set<string>,
  { project }: Context,
): Generator<Happening> {
  const session = `${transcript.harness}:${transcript.session}`;
  // It may have been in a worktree that is gone.
  const root =
    isWithin(transcript.cwd, project.root) && !/worktrees\//.test(transcript.cwd.slice(project.root.length))
      ? project.root
      : transcript.cwd;
  for (const step of transcript.steps(fromByte)) {
    if (step.kind !== "shell" && step.kind !== "edit") continue;
    const { at, id, subagent } = step;
    if (known.has(id)) continue;
    known.add(id);
    if (step.kind === "edit") yield { at, trail };
    else if (step.exitCode !== undefined) {
      const surroundings = surroundingsOf(step, { ...project, root });
      const outcome = outcomeOf({ ...step, exitCode: step.exitCode, surroundings });
      yield { at, trail, seen: { ...outcome, call: shortHash(id), session, actor: subagent ?? "", at } };
    }
  }
}

/** Reads only what is new in each, and counts no call twice, whether it was seen live or in another transcript. */
export function learnFromTranscripts(context: Context, transcripts: Transcript[]): Learned {
  ensureState(context.project);
  const store = context.resources.use(openObservations);
  const known = new Set<string>();
  const unread = transcripts
    .toSorted((a, b) => a.modifiedAt - b.modifiedAt)
    .flatMap((transcript) => {
      const file = shortHash(transcript.file);
      const place = store.place(file);
      if (place?.bytes === transcript.bytes) return [];
      const from = place && place.bytes < transcript.bytes ? place : undefined;
      return { transcript, file, fromByte: from?.bytes ?? 0, trail: trailFrom(from?.trail) };
    });
  // Sessions overlap, and whether a command has worked since depends on the order.
  const happenings = unread
    .flatMap(({ transcript, fromByte, trail }) => [...happeningsIn(transcript, fromByte, trail, known, context)])
    .sort((a, b) => a.at - b.at);

  const learner = new Learner(context, false);
  for (let start = 0; start < happenings.length; start += CALLS_AT_ONCE)
    store.write(() => {
      for (const { seen, trail } of happenings.slice(start, start + CALLS_AT_ONCE))
        if (seen) learner.take(seen, trail);
        else noteEdit(trail);
    });
  keepLessons([...learner.changed.values()], context);
  store.write(() => {
    for (const { transcript, file, trail } of unread) store.keepPlace(file, transcript.bytes, trail);
  });
  const calls = happenings.filter(({ seen }) => seen).length;
  return { transcripts: unread.length, calls, lessons: commonestTraps(context, Number.POSITIVE_INFINITY).length };
}
