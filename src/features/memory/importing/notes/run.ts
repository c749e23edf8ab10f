import { resolve } from "node:path";
import type { Context } from "../../../../core/operation/context.ts";
import { ensureState } from "../../../../core/project/state.ts";
import { settleAnchors } from "../../anchors/table.ts";
import type { Memory } from "../../record.ts";
import { MemoryView } from "../../view.ts";
import { linesOf } from "../foreign.ts";
import { type MergeCounts, mergeLines } from "../merge.ts";
import { readNotes } from "./read.ts";
import { recordsOf } from "./records.ts";

export interface ImportedNotes extends MergeCounts {
  /** The new memories, with their kind and state. */
  fresh: Pick<Memory, "id" | "gist" | "kind" | "state">[];
  /** Those retired because their note is gone. */
  gone: number;
  /** The records that had a credential taken out. */
  redacted: string[];
  left_out: string[];
  skipped: string[];
}

/** Leaves the new memories to be embedded. A relative path starts at the project's root. */
export async function importNotes(path: string, context: Context): Promise<ImportedNotes> {
  const { project } = context;
  const notes = await readNotes(resolve(project.root, path), project.root);
  ensureState(project);
  const view = new MemoryView(context);
  const { store } = view;
  const imported = store.write(() => {
    const { gone, erased, ...foreign } = recordsOf(store, notes, project);
    const { lines, redacted } = linesOf(foreign);
    const freshIds = lines.flatMap(({ id }) => (id && !store.get(id) ? id : []));
    const counts = mergeLines(store, lines);
    const fresh = freshIds.flatMap((id) => store.get(id) ?? []);
    // A record's status says whether it still holds, however much the files have changed since its date.
    for (const { id, kind } of fresh) if (kind === "decision") store.anchorAgain(id, []);
    // One that somebody has changed here since is theirs.
    const untouched = gone.filter(({ state, author }) => state === "live" && author === "import");
    for (const memory of untouched)
      store.revise(memory, { state: "retired", reason: "Its note is gone from the files.", author: "import" });
    return {
      ...counts,
      fresh: fresh.map(({ id, gist, kind, state }) => ({ id, gist, kind, state })),
      gone: untouched.length,
      redacted,
      left_out: [...notes.leftOut, ...[...erased].map((name) => `${name}: a note of it was erased here`)],
      skipped: notes.skipped,
    };
  });
  settleAnchors(view);
  return imported;
}
