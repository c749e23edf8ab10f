// A team note is one content of one shared file. Worktrees that agree on a file share its note.
import type { TrustItem } from "../../../core/project/trust.ts";
import { scalar } from "../../../core/store/database.ts";
import type { Memory } from "../record.ts";
import { documentOf, type MemoryStore } from "../store.ts";

export const TEAM_FOLDER = ".rutter/memories";

export interface TeamNote {
  memory: Memory & { shared: string };
  /** The git blob that each anchored file was when the memory was last written or confirmed. */
  checked: Record<string, string>;
  /** Front matter that is not Rutter's, which a rewrite keeps. */
  extra: Record<string, unknown>;
}

export const pinItem = ({ shared, gist, content }: Memory): TrustItem => ({
  name: `The pin in ${shared}`,
  value: `${gist}\n${content}`,
});

export function noteWith({ db }: MemoryStore, digest: string): TeamNote | undefined {
  const note = scalar<string>(db, "SELECT note FROM team_note WHERE digest = ?", digest);
  return note ? JSON.parse(note) : undefined;
}

/** Call inside a transaction, as with the next. */
export function addNote(store: MemoryStore, digest: string, note: TeamNote): void {
  const { id, pinned, kind } = note.memory;
  const sql = "INSERT OR IGNORE INTO team_note VALUES (NULL, ?, ?, ?, ?) RETURNING seq";
  const seq = scalar<number>(store.db, sql, digest, id, Number(pinned || kind === "decision"), JSON.stringify(note));
  if (!seq) return;
  store.index.put(documentOf(-seq, note.memory));
  store.anchorAgain(digest);
}

/** Git keeps what they said. */
export function dropUnusedNotes({ db, index }: MemoryStore): void {
  const sql =
    "DELETE FROM team_note WHERE digest NOT IN (SELECT digest FROM team_file WHERE digest NOT NULL) RETURNING seq, digest";
  for (const [seq, digest] of db.query(sql).values() as [number, string][]) {
    index.remove(-seq);
    db.query("DELETE FROM anchor WHERE holder = ?").run(digest);
  }
}
