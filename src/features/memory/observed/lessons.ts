// Keeps each trap's memory in step with it. Once anyone else has changed that memory, it is theirs and is left alone.

import { shortHash } from "../../../core/base/short-hash.ts";
import type { Context } from "../../../core/operation/context.ts";
import { redact } from "../../../core/secrets/redaction.ts";
import { scalar } from "../../../core/store/database.ts";
import { ERASED } from "../../../core/store/phrases.ts";
import { firstVersion, type Memory, OBSERVER } from "../record.ts";
import { type MemoryStore, openMemory } from "../store.ts";
import { MemoryView, mayHaveMemories } from "../view.ts";
import { hasObservations, openObservations } from "./store.ts";
import { type Trap, trapFrom } from "./traps.ts";
import { wordsOf } from "./wording.ts";

/** An erase leaves no id behind, so this is kept as a hash. */
export function noteErasedLesson({ db }: MemoryStore, id: string): void {
  db.query("INSERT OR IGNORE INTO erased VALUES (?)").run(shortHash(id));
}

export const wasErased = (id: string, { project, resources }: Context): boolean =>
  mayHaveMemories(project) &&
  scalar(resources.use(openMemory).db, "SELECT 1 FROM erased WHERE hash = ?", shortHash(id)) !== undefined;

/** Gives the commands and errors that it was drawn from, of which there are copies elsewhere. */
export function forgetTrap(id: string, { project, resources }: Context): string[] {
  if (!hasObservations(project)) return [];
  const store = resources.use(openObservations);
  const texts = store.meetings(id).flatMap(({ typed, line }) => [typed, line]);
  store.forget(id);
  return texts;
}

export function trapOf(id: string, { project, resources }: Context): Trap | undefined {
  const store = resources.use(openObservations);
  const meetings = hasObservations(project) ? store.meetings(id) : [];
  return meetings.length > 0 ? trapFrom(meetings, store.passes(id)) : undefined;
}

const isObserversOwn = ({ author, shared, gist, content }: Memory): boolean =>
  author === OBSERVER && !shared && !`${gist}${content}`.includes(ERASED);

function memoryFrom(trap: Trap): Memory {
  const { gist, content } = wordsOf(trap);
  const [created_at, updated_at] = [trap.firstAt, trap.last.at].map((at) => new Date(at).toISOString());
  const command = trap.subject.join(" ");
  // These take effect once a person confirms, edits or shares it.
  const commands = trap.last.kind !== "pattern" && command.length <= 256 ? [command] : [];
  // Consolidation would merge it away, and its count with it.
  const tier = "long_term";
  return firstVersion({
    id: trap.id,
    gist: redact(gist),
    content: redact(content),
    commands,
    tier,
    author: OBSERVER,
    created_at,
    updated_at,
  });
}

const storedAs = (id: string, context: Context): Memory | undefined =>
  mayHaveMemories(context.project) ? new MemoryView(context).get(id) : undefined;

/** As it is to be shown now, which may be before it is stored. One that someone has taken out of use is not. */
export function lessonFor(trap: Trap, context: Context): Memory | undefined {
  const stored = storedAs(trap.id, context);
  if (stored && !isObserversOwn(stored)) return stored.state === "live" ? stored : undefined;
  return trap.isLesson && !wasErased(trap.id, context) ? memoryFrom(trap) : undefined;
}

function keep(trap: Trap, context: Context): void {
  const view = new MemoryView(context);
  const { store } = view;
  const stored = view.get(trap.id);
  const holds = trap.isLesson && !trap.isOver;
  const { gist, content, commands, updated_at } = memoryFrom(trap);
  if (!stored) {
    if (holds && !wasErased(trap.id, context)) store.insert(memoryFrom(trap));
  } else if (!isObserversOwn(stored)) return;
  else if (!holds) {
    const reason = trap.isOver ? "The command has since worked." : "It has since been mended by editing the code.";
    // With no remedy and no edit, the failures that taught it are merely no longer on record.
    if (stored.state === "live" && (trap.isOver || trap.isEdited))
      store.revise(stored, { state: "retired", reason, author: OBSERVER });
  } else if (stored.state !== "live" || gist !== stored.gist)
    store.revise(stored, { state: "live", reason: null, gist, content, commands, updated_at, author: OBSERVER });
  else if (content !== stored.content) store.recount({ ...stored, content, updated_at });
}

export function keepLessons(traps: Trap[], context: Context): void {
  const due = traps.filter((trap) => (trap.isLesson && !trap.isOver) || storedAs(trap.id, context)?.state === "live");
  if (due.length === 0) return;
  context.resources.use(openMemory).write(() => {
    for (const trap of due) keep(trap, context);
  });
}

export interface CommonTrap {
  id: string;
  gist: string;
  times: number;
  sessions: number;
}

/** Those met in the most sessions first. */
export function liveLessons(context: Context): { trap: Trap; memory: Memory }[] {
  const ids = hasObservations(context.project) ? context.resources.use(openObservations).lessonIds() : [];
  return ids
    .flatMap((id) => {
      const [trap, memory] = [trapOf(id, context), storedAs(id, context)];
      return trap && memory?.state === "live" ? { trap, memory } : [];
    })
    .sort((a, b) => b.trap.sessions - a.trap.sessions || b.trap.times - a.trap.times);
}

/** One for each command, which may have failed in more than one way. */
export const commonestTraps = (context: Context, most: number): CommonTrap[] =>
  liveLessons(context)
    .filter(({ trap }, at, all) => all.findIndex((one) => `${one.trap.subject}` === `${trap.subject}`) === at)
    .slice(0, most)
    .map(({ trap: { id, times, sessions }, memory: { gist } }) => ({ id, gist, times, sessions }));
