import { shortHash } from "../../../core/base/short-hash.ts";
import { surroundingsOf } from "../../../core/call/effects.ts";
import type { Transcript } from "../../../core/call/transcript.ts";
import type { Context } from "../../../core/operation/context.ts";
import { Checkouts } from "../../../core/project/checkouts.ts";
import type { Project } from "../../../core/project/project.ts";
import { ensureState } from "../../../core/project/state.ts";
import { Learner, type SeenCall } from "./learner.ts";
import { keepLessons, liveLessons } from "./lessons.ts";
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
  session: string;
  seen?: SeenCall;
}

function* happeningsIn(
  transcript: Transcript,
  fromByte: number,
  known: Set<string>,
  project: Project,
): Generator<Happening> {
  const session = `${transcript.harness}:${transcript.session}`;
  // It may have been in a worktree that is gone.
  const root = new Checkouts(project).rootOf(transcript.cwd) ?? transcript.cwd;
  for (const step of transcript.steps(fromByte)) {
    const { at, id, subagent = "" } = step;
    if ((step.kind !== "shell" && step.kind !== "edit") || known.has(id)) continue;
    known.add(id);
    if (step.kind === "edit") yield { at, session };
    else if (step.exitCode !== undefined) {
      const surroundings = surroundingsOf(step, { ...project, root });
      const outcome = outcomeOf({ ...step, exitCode: step.exitCode, surroundings });
      yield { at, session, seen: { ...outcome, call: shortHash(id), session, actor: subagent, at } };
    }
  }
}

/** Reads only what is new in each, and counts no call twice, whether it was seen live or in another transcript. */
export function learnFromTranscripts(context: Context, transcripts: Transcript[]): Learned {
  ensureState(context.project);
  const store = context.resources.use(openObservations);
  const known = new Set<string>();
  const unread = transcripts
    .filter(({ file, bytes }) => store.bytesRead(file) !== bytes)
    .sort((a, b) => a.modifiedAt - b.modifiedAt);
  // Sessions overlap, and whether a command has worked since depends on the order.
  const happenings = unread
    .flatMap((transcript) => {
      const read = store.bytesRead(transcript.file);
      return [...happeningsIn(transcript, read < transcript.bytes ? read : 0, known, context.project)];
    })
    .sort((a, b) => a.at - b.at);

  const learner = new Learner(context, false);
  const trails = new Map<string, Trail>();
  for (let start = 0; start < happenings.length; start += CALLS_AT_ONCE)
    store.write(() => {
      for (const { seen, session } of happenings.slice(start, start + CALLS_AT_ONCE)) {
        const trail = trails.getOrInsertComputed(session, () => trailFrom(store.trailOf(session)));
        if (seen) learner.take(seen, trail);
        else noteEdit(trail);
      }
    });
  keepLessons([...learner.changed.values()], context);
  store.noteRead(unread, trails);
  const calls = happenings.filter(({ seen }) => seen).length;
  return { transcripts: unread.length, calls, lessons: liveLessons(context).length };
}
