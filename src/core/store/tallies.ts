import type { Project } from "../project/project.ts";
import { redact } from "../secrets/redaction.ts";
import { ExpendableStore } from "./expendable.ts";

const MIGRATIONS = [
  `CREATE TABLE tally (
     kind TEXT NOT NULL, subject TEXT NOT NULL, name TEXT NOT NULL, count INTEGER NOT NULL,
     PRIMARY KEY (kind, subject, name)
   ) WITHOUT ROWID`,
];

export type Counts = Record<string, number>;

/** Counts of how things are used, kept apart so that a read never waits on a store's writer. */
export class Tallies extends ExpendableStore {
  add(kind: string, entries: [subject: string, counts: Counts][]): void {
    if (entries.length === 0) return;
    const sql = "INSERT INTO tally VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count";
    this.write((db) => {
      for (const [subject, counts] of entries) {
        for (const [name, count] of Object.entries(counts))
          if (count) db.query(sql).run(kind, redact(subject), name, count);
      }
    });
  }

  bySubject(kind: string): Map<string, Counts> {
    const rows = this.use((db) => db.query("SELECT subject, name, count FROM tally WHERE kind = ?").values(kind));
    const found = new Map<string, Counts>();
    for (const [subject, name, count] of rows as [string, string, number][]) {
      found.set(subject, { ...found.get(subject), [name]: count });
    }
    return found;
  }

  rename(kind: string, subject: string, to: string): void {
    const sql = "UPDATE OR REPLACE tally SET subject = ? WHERE kind = ? AND subject = ?";
    this.write((db) => db.query(sql).run(to, kind, subject));
  }

  forget(kind: string, subject: string): void {
    this.write((db) => db.query("DELETE FROM tally WHERE kind = ? AND subject = ?").run(kind, subject));
  }
}

export const TALLIES_FILE = "usage.db";

export const openTallies = (project: Project): Tallies => new Tallies(project, TALLIES_FILE, MIGRATIONS);
