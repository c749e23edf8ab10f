import type { Database } from "bun:sqlite";
import { closeSync, openSync, readdirSync, readSync, rmSync } from "node:fs";
import * as v from "valibot";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Project } from "../../../core/project/project.ts";
import { scalar } from "../../../core/store/database.ts";
import { isSpooling, spoolDir } from "../../../core/store/spool.ts";

const SpooledSchema = v.object({
  at: v.pipe(v.number(), v.safeInteger()),
  kind: v.picklist(["call", "decision", "session"]),
  actor: v.string(),
  facts: v.record(v.string(), v.unknown()),
});
type Line = v.InferOutput<typeof SpooledSchema>;

function bytesFrom(path: string, start: number): Buffer {
  const bytes = Buffer.alloc(Math.max(0, sizeOf(path) - start));
  const file = openSync(path, "r");
  try {
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}

/** Call in the transaction that appends them: how far each file has been read commits with it, so each line goes in once. */
export function takeSpooled(project: Project, db: Database): Line[] {
  const days = isSpooling(project) ? readdirSync(spoolDir(project)).filter((name) => name.endsWith(".jsonl")) : [];
  return days.sort().flatMap((name) => {
    const path = `${spoolDir(project)}/${name}`;
    const taken = scalar<number>(db, "SELECT bytes FROM spool_progress WHERE file = ?", name) ?? 0;
    if (taken === sizeOf(path)) {
      if (Number.parseInt(name, 10) < Date.now() / 86_400_000 - 2) rmSync(path, { force: true });
      return [];
    }
    const start = taken < sizeOf(path) ? taken : 0;
    const bytes = bytesFrom(path, start);
    const whole = bytes.subarray(0, bytes.lastIndexOf(10) + 1);
    db.query("REPLACE INTO spool_progress VALUES (?, ?)").run(name, start + whole.length);
    return whole
      .toString()
      .split("\n")
      .flatMap((line) => Bun.JSONL.parseChunk(line).values)
      .filter((line) => v.is(SpooledSchema, line));
  });
}
