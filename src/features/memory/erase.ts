import { rmSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { Failure } from "../../core/base/failure.ts";
import { counted } from "../../core/base/words.ts";
import { eraseDisposable } from "../../core/erase/disposable.ts";
import { type Context, confirmation } from "../../core/operation/context.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { withPersonal } from "../../core/operation/personal.ts";
import { switchedOff } from "../../core/operation/schemas.ts";
import type { Erased } from "../../core/store/backups/erasing.ts";
import { damagedWarning, reachText, summed } from "../../core/store/backups/erasing.ts";
import { scalar } from "../../core/store/database.ts";
import { explain } from "../../core/store/explain.ts";
import { piecesOf, scrub } from "../../core/store/traces.ts";
import { eraseFromCopies, inCopies } from "./erase-copies.ts";
import { noteErased } from "./importing/notes/keys.ts";
import { mustFind } from "./lookup.ts";
import { forgetTrap, noteErasedLesson } from "./observed/lessons.ts";
import { isPersonalId, readPersonal } from "./personal.ts";
import { ID_HELP, IdSchema, type Memory } from "./record.ts";
import type { MemoryStore } from "./store.ts";
import { dropUnusedNotes } from "./team/notes.ts";
import { MemoryView } from "./view.ts";

/** The id of a memory whose rows are gone but whose bytes may not be. */
export function unfinishedErasure(store: MemoryStore, idPrefix = ""): string | undefined {
  return scalar<string>(store.db, "SELECT id FROM unfinished_erasure WHERE instr(id, ?) = 1", idPrefix);
}

function deleteRows({ store, context }: MemoryView, memory: Memory, author: string): void {
  if (memory.shared) rmSync(join(context.project.root, memory.shared));
  store.db.query("DELETE FROM team_file WHERE digest IN (SELECT digest FROM team_note WHERE id = ?)").run(memory.id);
  dropUnusedNotes(store);
  // What it replaced is still out of date, and passes to whatever replaced it in turn.
  for (const older of store.replacedBy(memory.id)) {
    store.revise(older, {
      state: memory.superseded_by ? "superseded" : "retired",
      superseded_by: memory.superseded_by,
      reason: "Its replacement was erased.",
      author,
    });
  }
  noteErased(context.project, memory);
  store.delete(memory.id);
  noteErasedLesson(store, memory.id);
  store.index.forgetRemoved();
  store.db.query("INSERT INTO unfinished_erasure VALUES (?)").run(memory.id);
}

function removeBytes({ store: { db }, context }: MemoryView, id: string, traces: string[]): Erased {
  try {
    const reach = summed([eraseFromCopies(context.project, id, traces)]);
    if (!scrub(db, traces)) throw new Failure("store_busy", "Another process is still reading the store.");
    db.query("DELETE FROM unfinished_erasure WHERE id = ?").run(id);
    return reach;
  } catch (error) {
    throw new Failure(
      "erase_unfinished",
      `The memory is deleted, but its bytes may still be on disk. ${explain(error).message} ` +
        "Repeat this erase to finish.",
    );
  }
}

type Outcome = { id: string } & ({ erased: false; gist: string; versions: number } | ({ erased: true } & Erased));

/** Of a memory that the store itself no longer has. */
const hasRemains = (view: MemoryView, id: string): boolean =>
  !view.find(id) && Boolean(unfinishedErasure(view.store, id) ?? inCopies(view.context.project, id));

/** `seenIn` are the places whose journals may quote it. */
async function eraseIn(context: Context, id: string, confirm: boolean, seenIn: Context[]): Promise<Outcome> {
  const view = new MemoryView(context);
  const { store } = view;
  const onlyInCopies = view.find(id) ? undefined : inCopies(context.project, id);
  if (!confirm) {
    const memory = onlyInCopies ?? mustFind(view, id);
    return { id: memory.id, erased: false, gist: memory.gist, versions: memory.version };
  }
  const found = view.find(id);
  const versions = found ? [found, ...store.earlierVersions(found.id)] : [];
  const texts = [...new Set(versions.flatMap(({ gist, content }) => [gist, content]))];
  const quoted = [...texts, ...(found ? forgetTrap(found.id, context) : [])];
  for (const place of seenIn) await eraseDisposable(place, quoted);
  const erasedId = store.write(() => {
    const begun = unfinishedErasure(store, id) ?? onlyInCopies?.id;
    if (begun && !view.find(id)) return begun;
    const memory = mustFind(view, id);
    deleteRows(view, memory, context.actor);

    return memory.id;
  });
  return { id: erasedId, erased: true, ...removeBytes(view, erasedId, texts.flatMap(piecesOf)) };
}

export const erase = defineOperation({
  name: "memory_erase",
  summary: "Destroy a memory and its history for good. Only when the user asks; previews unless confirmed.",
  tier: "destroy",
  input: v.strictObject({ id: IdSchema, confirm: switchedOff }),
  cli: {
    positionals: ["id"],
    flags: { confirm: "yes" },
    help: { id: ID_HELP, confirm: "Erase it, rather than show what would go" },
  },
  async run({ id, confirm }, context) {
    const isPersonal = isPersonalId(context, id) || readPersonal(context.project, (view) => hasRemains(view, id));
    const personal = isPersonal && withPersonal(context, (own) => eraseIn(own, id, confirm, [own, context]));
    return personal || eraseIn(context, id, confirm, [context]);
  },
  render(result, context) {
    if (result.erased)
      return `Erased [${result.id}] and its history${reachText(result)} Exports, backups that you wrote elsewhere, transcripts and, if it was shared, git may still hold copies.`;
    return (
      `This would destroy [${result.id}] and its ${counted(result.versions, "version")} for good: ${result.gist}\n` +
      `Nothing was erased. To go ahead, pass ${confirmation(context)}.${damagedWarning(context.project)}`
    );
  },
  fellShort: ({ erased }) => !erased,
});
