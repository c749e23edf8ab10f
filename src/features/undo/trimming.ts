// Holds the checkpoints to their age and size.

import type { Database } from "bun:sqlite";
import { rmSync } from "node:fs";
import { namesIn } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import { statOf } from "../../core/shell/disk.ts";
import { DAY_MS } from "../../core/store/scratch.ts";
import { limitsOf } from "./configured.ts";
import { contentPath, contentsDir } from "./contents.ts";
import { MEGABYTE } from "./limits.ts";
import { existingStore } from "./store.ts";

/** Bytes that no row names may be about to get one. */
const UNNAMED_FOR_MS = 60_000;
const BLOCK_BYTES = 4096;

type Place = Pick<Context, "project" | "resources">;

const column = (db: Database, sql: string, ...params: (string | number)[]): string[] =>
  db
    .query(sql)
    .values(...params)
    .flat() as string[];

const contentsInUse = (db: Database): Set<string> =>
  new Set(column(db, "SELECT content FROM present UNION SELECT content FROM file"));

/** Returns the contents that they held. */
function deleteRows(db: Database, ids: string[]): string[] {
  return ids.flatMap((id) => {
    for (const table of ["checkpoint", "command"]) db.query(`DELETE FROM ${table} WHERE id = ?`).run(id);
    return column(db, "DELETE FROM file WHERE id = ? RETURNING content", id);
  });
}

/** What does not fit. Checkpoints that hold a loss have the room first, and of each kind the newest. */
function surplusIn(db: Database, room: number): string[] {
  const sql = `SELECT NULL, content, size, 0 AS rank, 0 AS seq FROM present UNION ALL
    SELECT id, content, size, 2 - max(cause = 'restore' OR fate IN ('removed', 'replaced')) OVER (PARTITION BY id), seq
    FROM file JOIN checkpoint USING (id) ORDER BY rank, seq DESC`;
  const [counted, surplus] = [new Set<string>(), new Set<string>()];
  let taken = 0;
  for (const [id, content, size] of db.query(sql).values() as [string | null, string | null, number][]) {
    if (!content || counted.has(content)) continue;
    const bytes = Math.max(BLOCK_BYTES, size);
    if (id && (surplus.has(id) || taken + bytes > room)) surplus.add(id);
    // However many worktrees there are, their present files leave the checkpoints half the room.
    else if (counted.add(content)) taken = Math.min(taken + bytes, id ? room : room / 2);
  }
  return [...surplus];
}

function dropChosen(place: Place, choose: (db: Database) => string[]): void {
  const store = existingStore(place);
  if (!store) return;
  const [released, inUse] = store.write((db) => [new Set(deleteRows(db, choose(db))), contentsInUse(db)] as const);
  for (const name of namesIn(contentsDir(place.project)).filter((one) => !inUse.has(one))) {
    const path = contentPath(place.project, name);
    if (released.has(name) || Date.now() - (statOf(path)?.ctimeMs ?? 0) > UNNAMED_FOR_MS) rmSync(path, { force: true });
  }
}

/** Bytes that a file in the worktree still holds stay. */
export const dropCheckpoints = (place: Place, ids: string[]): void => dropChosen(place, () => ids);

export function trimCheckpoints(place: Place): void {
  const { keep_days, megabytes } = limitsOf(place.project);
  dropChosen(place, (db) => {
    if (keep_days === 0) db.run("DELETE FROM present");
    const old = column(db, "SELECT id FROM checkpoint WHERE at < ?", Date.now() - keep_days * DAY_MS);
    return [...old, ...surplusIn(db, megabytes * MEGABYTE)];
  });
}
