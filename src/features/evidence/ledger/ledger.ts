// Entries are only ever added. Each one's hash covers the one before it, its facts, and a salted digest of its text.
// The text lies apart, so that it can be erased and the chain still holds.

import type { Database } from "bun:sqlite";
import { sha256 } from "../../../core/base/digest.ts";
import { readOwn, writeAtomically } from "../../../core/base/files.ts";
import { shortHash } from "../../../core/base/short-hash.ts";
import { sizeOf } from "../../../core/base/stat.ts";
import { Journal } from "../../../core/journal/journal.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { writable } from "../../../core/operation/writable.ts";
import { bestEffort } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { hasState } from "../../../core/project/state.ts";
import { redact, redactedJson } from "../../../core/secrets/redaction.ts";
import { transact } from "../../../core/store/database.ts";
import type { DatabaseStore } from "../../../core/store/durable.ts";
import { type Marks, openMarks, SESSIONS_FILE } from "../../../core/store/marks.ts";
import { openDatabase } from "../../../core/store/open.ts";
import { takeFromJournal, takeSpooled } from "./from-journal.ts";

const MIGRATIONS = [
  `CREATE TABLE entry (
     seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, kind TEXT NOT NULL, actor TEXT NOT NULL, session TEXT NOT NULL,
     subject TEXT NOT NULL, facts TEXT NOT NULL, text_digest TEXT NOT NULL, before TEXT NOT NULL, hash TEXT NOT NULL
   );
   CREATE INDEX entry_by_subject ON entry (kind, subject);
   CREATE INDEX entry_by_session ON entry (session);
   CREATE TRIGGER entry_is_kept BEFORE DELETE ON entry BEGIN SELECT raise(ABORT, 'the ledger is append-only'); END;
   CREATE TRIGGER entry_is_fixed BEFORE UPDATE ON entry BEGIN SELECT raise(ABORT, 'the ledger is append-only'); END;
   CREATE TABLE entry_text (seq INTEGER PRIMARY KEY, salt TEXT NOT NULL, body TEXT NOT NULL);
   CREATE TABLE spool_progress (file TEXT PRIMARY KEY, bytes INTEGER NOT NULL)`,
];

const HEAD_FILE = "ledger.head";

export const LEDGER_STORE: DatabaseStore = {
  name: "evidence",
  nouns: ["ledger entry", "ledger entries"],
  database: { file: "ledger.db", migrations: MIGRATIONS, patienceMs: 8000, counted: "entry" },
  companions: [HEAD_FILE],
};

export const KINDS = [
  "run",
  "claim",
  "settlement",
  "session",
  "call",
  "decision",
  "event",
  "integration",
  "imported",
  "erasure",
] as const;
export type Kind = (typeof KINDS)[number];

export interface Row {
  seq: number;
  at: number;
  kind: Kind;
  actor: string;
  session: string;
  /** What entries of its kind are looked up by. */
  subject: string;
  /** JSON with no free text in it. */
  facts: string;
  text_digest: string;
  /** The hash of the entry before it. */
  before: string;
  hash: string;
}

export type Entry<Facts = Record<string, unknown>> = Omit<Row, "facts"> & { facts: Facts };

export type NewEntry = Pick<Row, "kind" | "actor"> &
  Partial<Pick<Row, "at" | "session" | "subject">> & { facts: object; text?: object };

export type Head = Pick<Row, "seq" | "hash">;

export const hashOf = ({
  before,
  seq,
  at,
  kind,
  actor,
  session,
  subject,
  facts,
  text_digest,
}: Omit<Row, "hash">): string =>
  sha256(JSON.stringify([before, seq, at, kind, actor, session, subject, facts, text_digest]));

export const entryOf = <Facts>(row: Row): Entry<Facts> => ({
  ...row,
  facts: Object(Bun.JSONL.parseChunk(row.facts).values[0]),
});

/** What the ledger calls a worktree, so that no entry holds a path of this machine. */
export const worktreeId = ({ root, mainRoot, gitDir, commonDir }: Project): string =>
  gitDir === commonDir || root === mainRoot ? "main" : shortHash(root);

export const lastIn = (db: Database): Head | undefined =>
  db.query<Head, []>("SELECT seq, hash FROM entry ORDER BY seq DESC LIMIT 1").get() ?? undefined;

export function insertAfter(head: Head, entry: NewEntry, db: Database): Head {
  const { kind, actor, at = Date.now(), session = sessionOf(actor), subject = "", facts, text } = entry;
  const [salt, body] = text ? [crypto.randomUUID(), redactedJson(text)] : [];
  const stored = (name: string): string => redact(name).toWellFormed();
  const names = { actor: stored(actor), session: stored(session), subject: stored(subject) };
  const row = {
    seq: head.seq + 1,
    at,
    kind,
    ...names,
    facts: redactedJson(facts),
    text_digest: body ? sha256(salt + body) : "",
    before: head.hash,
  };
  const hash = hashOf(row);
  db.query("INSERT INTO entry VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)").run(...Object.values(row), hash);
  if (salt && body) db.query("REPLACE INTO entry_text VALUES (?, ?, ?)").run(row.seq, salt, body);
  return { seq: row.seq, hash };
}

/** The last entry as a file beside the database has it, by which a database that was cut short is known. */
export function anchorIn(folder: string): Head | undefined {
  const [, seq, hash = ""] = /^(\d+) (\w*)$/m.exec(readOwn(`${folder}/${HEAD_FILE}`) ?? "") ?? [];
  return seq === undefined ? undefined : { seq: Number(seq), hash };
}

export const setAnchorIn = (folder: string, { seq, hash }: Head): void =>
  writeAtomically(`${folder}/${HEAD_FILE}`, `${seq} ${hash}\n`, 0o600, seq === 0);

export class Ledger {
  readonly db: Database;
  private readonly sessions: Marks;

  constructor(readonly project: Project) {
    this.db = openDatabase(project, LEDGER_STORE);
    this.sessions = openMarks(project);
  }

  close(): void {
    this.sessions.close();
    this.db.close();
  }

  anchor(): Head | undefined {
    return anchorIn(this.project.stateDir);
  }

  last(): Head | undefined {
    return lastIn(this.db);
  }

  /** `make` runs under the write lock, so what it reads still holds. What the journal has goes in first. */
  append(make: NewEntry[] | (() => NewEntry[])): number[] {
    const { db } = this;
    let head: Head = { seq: 0, hash: "" };
    const seqs = transact(db, () => {
      const [anchor, last] = [this.anchor(), this.last()];
      if (!anchor && !last) setAnchorIn(this.project.stateDir, head);
      // After a truncation the numbers go on from where they were, so that the gap stays to be seen.
      head = anchor && anchor.seq >= (last?.seq ?? 0) ? anchor : (last ?? head);
      const add = (entry: NewEntry): number => {
        head = insertAfter(head, entry, db);
        return head.seq;
      };
      const lost: NewEntry[] =
        last && !anchor ? [{ kind: "erasure", actor: "unknown", facts: { seqs: [], lostAnchor: true } }] : [];
      const hasJournal = sizeOf(`${this.project.stateDir}/${SESSIONS_FILE}`) > 0;
      const noted =
        hasJournal && bestEffort(this.project, "ledger journal", () => takeFromJournal(new Journal(this.sessions), db));
      for (const entry of [...lost, ...takeSpooled(this.project, db), ...(noted || [])]) add(entry);
      return (typeof make === "function" ? make() : make).map(add);
    });
    // Only after the commit, so that it is never ahead. Another writer may put it back by an entry, which does no harm.
    if (head.seq > (this.anchor()?.seq ?? -1))
      bestEffort(this.project, "ledger head", () => setAnchorIn(this.project.stateDir, head));
    return seqs;
  }

  /** Takes in what the journal has, where the state can be written. */
  catchUp(): this {
    if (hasState(this.project)) bestEffort(this.project, "ledger journal", () => this.append([]));
    return this;
  }

  /** Newest first. */
  entries<Facts>(where: string, params: (string | number)[], limit = -1): Entry<Facts>[] {
    return this.db
      .query<Row, (string | number)[]>(`SELECT * FROM entry WHERE ${where} ORDER BY seq DESC LIMIT ?`)
      .all(...params, limit)
      .map(entryOf<Facts>);
  }

  about<Facts>(kind: Kind, subject: string, limit?: number): Entry<Facts>[] {
    return this.entries<Facts>("kind = ? AND subject = ?", [kind, subject], limit);
  }

  /** Undefined once it is erased, or if it is not what was written. */
  textOf<Text>({ seq, text_digest }: Pick<Row, "seq" | "text_digest">): Text | undefined {
    const found = this.db
      .query<{ salt: string; body: string }, [number]>("SELECT salt, body FROM entry_text WHERE seq = ?")
      .get(seq);
    return found && sha256(found.salt + found.body) === text_digest ? JSON.parse(found.body) : undefined;
  }
}

export const hasLedger = ({ stateDir }: Project): boolean =>
  sizeOf(`${stateDir}/${HEAD_FILE}`) + sizeOf(`${stateDir}/${LEDGER_STORE.database.file}`) > 0;

const openLedger = (project: Project): Ledger => new Ledger(project);

type Place = Pick<Context, "project" | "resources">;

export const ledgerOf = ({ resources }: Place): Ledger => resources.use(openLedger);

export const writableLedger = (place: Place): Ledger => writable(place, openLedger);
