import type { Database } from "bun:sqlite";
import { shortHash } from "../../../core/base/short-hash.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import type { Project } from "../../../core/project/project.ts";
import { redactedJson } from "../../../core/secrets/redaction.ts";
import { scalar } from "../../../core/store/database.ts";
import { ExpendableStore } from "../../../core/store/expendable.ts";
import type { Meeting, Passes, Trap, Trigger } from "./traps.ts";

export const OBSERVED_FILE = "observed.db";
/** Of the traps that are no lessons, and of each trap's meetings. */
const TRAPS_KEPT = 3000;
const MEETINGS_KEPT = 500;

// `seen` and `transcript` hold no text, and outlive what is erased, so that reading a transcript again brings nothing back.
const MIGRATIONS = [
  `CREATE TABLE seen (call TEXT PRIMARY KEY) WITHOUT ROWID;
   CREATE TABLE meeting (
     call TEXT PRIMARY KEY, trap TEXT NOT NULL, at INTEGER NOT NULL, is_live INTEGER NOT NULL, body TEXT NOT NULL
   );
   CREATE INDEX meeting_by_trap ON meeting (trap, at);
   CREATE TABLE trap (
     id TEXT PRIMARY KEY, program TEXT NOT NULL, commands TEXT NOT NULL, failed_at INTEGER NOT NULL,
     is_lesson INTEGER NOT NULL, is_over INTEGER NOT NULL, warns INTEGER NOT NULL,
     passed_at INTEGER NOT NULL DEFAULT 0, passed_in TEXT NOT NULL DEFAULT '', passes INTEGER NOT NULL DEFAULT 0,
     has_relapsed INTEGER NOT NULL DEFAULT 0
   );
   CREATE INDEX trap_open ON trap (program, warns) WHERE NOT is_over;
   CREATE TABLE transcript (file TEXT PRIMARY KEY, bytes INTEGER NOT NULL);
   CREATE TABLE trail (session TEXT PRIMARY KEY, body TEXT NOT NULL)`,
];

export interface OpenTrap {
  id: string;
  trigger: Trigger;
  failedAt: number;
  passedAt: number;
  passedIn: string;
}

/** Every failure that was seen. The lessons drawn from them are memories, and outlast it. */
export class Observations extends ExpendableStore {
  override readonly textColumns: [string, string][] = [
    ["meeting", "body"],
    ["trap", "commands"],
    ["trail", "body"],
  ];

  /** Those of a program whose commands have not yet been seen to work. */
  open(program: string, onlyWarning = false): OpenTrap[] {
    const sql = `SELECT id, commands, failed_at AS failedAt, passed_at AS passedAt, passed_in AS passedIn FROM trap
      WHERE program = ? AND warns >= ? AND NOT is_over AND (is_lesson OR passed_at < failed_at)`;
    const rows = this.use((db) =>
      db.query<OpenTrap & { commands: string }, [string, number]>(sql).all(program, Number(onlyWarning)),
    );
    return rows.map(({ commands, ...row }) => ({ ...row, trigger: JSON.parse(commands) }));
  }

  /** Oldest first. */
  meetings(id: string): Meeting[] {
    const bodies = this.use((db) => db.query("SELECT body FROM meeting WHERE trap = ? ORDER BY at, rowid").values(id));
    return bodies.map(([body]) => JSON.parse(body as string));
  }

  passes(id: string): Passes {
    const sql = "SELECT passed_at, passes, has_relapsed FROM trap WHERE id = ?";
    const [[passedAt = 0, passes = 0, hasRelapsed = 0] = []] = this.use((db) => db.query(sql).values(id) as number[][]);
    return { passedAt, passes, hasRelapsed: hasRelapsed > 0 };
  }

  lessonIds(): string[] {
    return this.use(
      (db) => db.query("SELECT id FROM trap WHERE is_lesson AND NOT is_over").values().flat() as string[],
    );
  }

  /** Not every harness gives a call the same id in its hooks and in its transcript. */
  private wasSeenLive(db: Database, { id, session, typed }: Meeting): boolean {
    const sql = "SELECT 1 FROM meeting WHERE trap = ? AND is_live AND body ->> 'session' = ? AND body ->> 'typed' = ?";
    return scalar(db, sql, id, session, typed) !== undefined;
  }

  addMeeting(call: string, meeting: Meeting, isLive: boolean): void {
    const { id, at } = meeting;
    this.write((db) => {
      if (!db.query("INSERT OR IGNORE INTO seen VALUES (?)").run(call).changes) return;
      if (!isLive && this.wasSeenLive(db, meeting)) return;
      db.query("INSERT INTO meeting VALUES (?, ?, ?, ?, ?)").run(call, id, at, isLive, redactedJson(meeting));
      db.query(
        "UPDATE trap SET has_relapsed = has_relapsed OR passed_at > 0, passes = 0, passed_in = '' WHERE id = ? AND passed_at < ?",
      ).run(id, at);
      db.query(
        `DELETE FROM meeting WHERE rowid IN (SELECT rowid FROM meeting WHERE trap = ? ORDER BY at DESC LIMIT -1 OFFSET ${MEETINGS_KEPT})`,
      ).run(id);
    });
  }

  /** The first stands, unless it was only what came next. */
  addRemedy(call: string, remedy: Meeting["remedy"]): void {
    const sql = `UPDATE meeting SET body = json_set(body, '$.remedy', json(?1)) WHERE call = ?2
      AND (body -> 'remedy' IS NULL OR (body ->> '$.remedy.kind' = 'next' AND ?1 ->> 'kind' IS NOT 'next'))`;
    this.write((db) => db.query(sql).run(redactedJson(remedy), call));
  }

  /** With no session, it was in the one that failed, which may have left the way clear. */
  addPass(id: string, at: number, session: string | undefined): void {
    const sql =
      "UPDATE trap SET passed_at = ?1, passes = passes + (?2 != '' AND ?1 > failed_at), passed_in = ?2 WHERE id = ?3";
    this.write((db) => db.query(sql).run(at, session ?? "", id));
  }

  /** What a hook looks up before and after each command. */
  summarise({ id, trigger, last, isLesson, isOver, warns }: Trap): void {
    const sql = `INSERT INTO trap (id, program, commands, failed_at, is_lesson, is_over, warns) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7)
      ON CONFLICT DO UPDATE SET (program, commands, failed_at, is_lesson, is_over, warns) = (?2, ?3, ?4, ?5, ?6, ?7)`;
    this.write((db) => {
      const { lastInsertRowid } = db
        .query(sql)
        .run(id, programOf(trigger.words), JSON.stringify(trigger), last.at, isLesson, isOver, warns);
      const dropped = db
        .query("DELETE FROM trap WHERE rowid = ? AND NOT is_lesson RETURNING id")
        .values(Number(lastInsertRowid) - TRAPS_KEPT);
      for (const [old] of dropped) this.forget(old as string);
    });
  }

  forget(id: string): void {
    this.write((db) => {
      db.query("DELETE FROM meeting WHERE trap = ?").run(id);
      db.query("DELETE FROM trap WHERE id = ?").run(id);
    });
  }

  bytesRead(file: string): number {
    return this.use((db) => scalar<number>(db, "SELECT bytes FROM transcript WHERE file = ?", shortHash(file))) ?? 0;
  }

  /** Where a session stood when its transcripts were last read. */
  trailOf(session: string): string | undefined {
    return this.use((db) => scalar<string>(db, "SELECT body FROM trail WHERE session = ?", shortHash(session)));
  }

  noteRead(files: { file: string; bytes: number }[], trails: Map<string, object>): void {
    this.write((db) => {
      for (const { file, bytes } of files)
        db.query("REPLACE INTO transcript VALUES (?, ?)").run(shortHash(file), bytes);
      for (const [session, trail] of trails)
        db.query("REPLACE INTO trail VALUES (?, ?)").run(shortHash(session), redactedJson(trail));
    });
  }
}

export const programOf = ([first = ""]: string[]): string => first.slice(first.lastIndexOf("/") + 1);

export const openObservations = (project: Project): Observations =>
  new Observations(project, OBSERVED_FILE, MIGRATIONS);

/** Told without opening the store, which would make its file. */
export const hasObservations = ({ stateDir }: Project): boolean => sizeOf(`${stateDir}/${OBSERVED_FILE}`) > 0;
