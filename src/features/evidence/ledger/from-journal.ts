// Calls, decisions and sessions reach the ledger from the journal, whenever the ledger is next written to.
import type { Database } from "bun:sqlite";
import { readFileSync, rmSync } from "node:fs";
import { namesIn } from "../../../core/base/files.ts";
import type { Line } from "../../../core/journal/journal.ts";
import { decisionIn, type Journal } from "../../../core/journal/journal.ts";
import type { Project } from "../../../core/project/project.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { scalar } from "../../../core/store/database.ts";
import { evidenceDir } from "../places.ts";
import type { Kind, NewEntry } from "./ledger.ts";

const progressOf = (db: Database, name: string): number =>
  scalar<number>(db, "SELECT bytes FROM spool_progress WHERE file = ?", name) ?? 0;

const setProgress = (db: Database, name: string, reached: number): unknown =>
  db.query("REPLACE INTO spool_progress VALUES (?, ?)").run(name, reached);

function entriesFor(line: Line): NewEntry[] {
  const { at, actor, notes, rulings } = line;
  const { call, session } = notes.evidence ?? {};
  const { salt, digest } = Object(call);
  const all = { call, session, decision: rulings.length > 0 && { ...decisionIn(line), salt, digest } };
  return Object.entries(all).flatMap(([kind, facts]) => (facts ? { kind: kind as Kind, at, actor, facts } : []));
}

/** Call in the transaction that appends them: how far the journal has been read commits with it, so each line goes in once. */
export function takeFromJournal(journal: Journal, db: Database): NewEntry[] {
  const name = journal.identity();
  const lines = journal.lines("seq > ?", [progressOf(db, name)]);
  if (lines[0]) setProgress(db, name, lines[0].seq);
  return lines.reverse().flatMap(entriesFor);
}

/** What hooks left in files before there was a journal. A file is dropped once the ledger is known to have all of it. */
export function takeSpooled(project: Project, db: Database): NewEntry[] {
  const folder = `${evidenceDir(project)}/spool`;
  const isEntry = ({ at, kind, actor, facts }: NewEntry): boolean =>
    Number.isSafeInteger(at) &&
    isAmong(String(kind), "call decision session") &&
    typeof actor === "string" &&
    Object(facts) === facts;
  const days = namesIn(folder).filter((name) => name.endsWith(".jsonl"));
  return days.sort().flatMap((name) => {
    const [bytes, taken] = [readFileSync(`${folder}/${name}`), progressOf(db, name)];
    if (taken === bytes.length) rmSync(`${folder}/${name}`);
    setProgress(db, name, bytes.length);
    const lines = bytes.toString("utf8", taken <= bytes.length ? taken : 0).split("\n");
    return lines.flatMap((line) => Bun.JSONL.parseChunk(line).values.map(Object) as NewEntry[]).filter(isEntry);
  });
}
