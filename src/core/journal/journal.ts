// A line for each call and each other event that a feature took note of: who, what, the verdict, what was shown and
// what changed. Text lies in a table of its own, so that it can be erased or dropped while the line stays.

import type { Database } from "bun:sqlite";
import { sizeOf } from "../base/stat.ts";
import type { EventKind, ToolAction } from "../call/event.ts";
import type { Ruling } from "../decision/decision.ts";
import { sessionOf } from "../operation/actors.ts";
import type { Context } from "../operation/context.ts";
import { redact, redactedJson } from "../secrets/redaction.ts";
import { scalar } from "../store/database.ts";
import type { ExpendableStore } from "../store/expendable.ts";
import { openMarks, SESSIONS_FILE } from "../store/marks.ts";
import type { Origin } from "../worktree/mark.ts";

const LINES_KEPT = 100_000;
/** The latest lines that have rulings outlast the rest, with their summaries. */
export const RULED_KEPT = 10_000;
const TEXT_BYTES_KEPT = 32 * 1024 * 1024;
const TRIM_EVERY = 200;

export const IS_AFTER_A_CALL = "(kind IN ('after-edit', 'after-shell', 'shell-failed') OR edits != '[]')";

export interface Edit {
  path: string;
  origin: Origin;
}

export interface Line {
  seq: number;
  at: number;
  kind: EventKind | "commit";
  actor: string;
  agent: string;
  root: string;
  /** Ties the line after a call to the one before it. */
  call: string;
  tools: string[];
  /** What the harness was told. */
  verdict: "pass" | "ask" | "deny";
  rulings: Omit<Ruling, "line" | "reason">[];
  edits: Edit[];
  /** By feature. */
  notes: Record<string, Record<string, unknown> | undefined>;
}

export interface LineText {
  /** The call, in a few hundred characters. */
  summary: string;
  /** An override's. */
  reason?: string;
  cwd?: string;
  actions?: ToolAction[];
  /** By feature. */
  notes?: Line["notes"];
}

export type NewLine = Pick<Line, "kind" | "actor" | "root"> & Partial<Omit<Line, "seq">>;

type Row = Omit<Line, "tools" | "rulings" | "edits" | "notes"> &
  Record<"tools" | "rulings" | "edits" | "notes", string>;

const lineOf = ({ tools, rulings, edits, notes, ...rest }: Row): Line => ({
  ...rest,
  tools: JSON.parse(tools),
  rulings: JSON.parse(rulings),
  edits: JSON.parse(edits),
  notes: JSON.parse(notes),
});

export class Journal {
  constructor(private readonly store: ExpendableStore) {}

  /** False if it has that key already. */
  add(key: string, line: NewLine, text?: LineText): boolean {
    const { at = Date.now(), kind, actor, agent = "main", root, call = "", verdict = "pass" } = line;
    const lists = [line.tools ?? [], line.rulings ?? [], line.edits ?? [], line.notes ?? {}].map(redactedJson);
    const body = text && redactedJson(text);
    return this.store.write((db) => {
      const { changes, lastInsertRowid: seq } = db
        .query("INSERT OR IGNORE INTO journal VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .run(key, at, kind, sessionOf(actor), actor, redact(agent), root, call, verdict, ...lists);
      if (changes > 0 && body) db.query("INSERT INTO journal_text VALUES (?, ?)").run(seq, body);
      if (changes > 0 && Number(seq) % TRIM_EVERY === 0) trim(db, Number(seq));
      return changes > 0;
    });
  }

  /** Newest first. */
  lines(where: string, params: (string | number)[] = [], limit = -1): Line[] {
    const sql = `SELECT * FROM journal WHERE ${where} ORDER BY seq DESC LIMIT ?`;
    return this.store.use((db) => db.query<Row, (string | number)[]>(sql).all(...params, limit)).map(lineOf);
  }

  count(where: string, params: (string | number)[]): number {
    return this.store.use((db) => scalar<number>(db, `SELECT count(*) FROM journal WHERE ${where}`, ...params)) ?? 0;
  }

  /** Newest first. Lines are in the order of their times, so this reads no further back than it must. */
  since(time: number, where: string, params: string[] = []): Line[] {
    const first = "coalesce((SELECT seq FROM journal WHERE at < ? ORDER BY seq DESC LIMIT 1), 0)";
    return this.lines(`seq > ${first} AND ${where}`, [Math.floor(time), ...params]);
  }

  textOf({ seq }: Line): LineText | undefined {
    const body = this.store.use((db) => scalar<string>(db, "SELECT body FROM journal_text WHERE seq = ?", seq));
    return body && JSON.parse(body);
  }

  dropOldText(): void {
    const sizes = "SELECT seq, sum(octet_length(body)) OVER (ORDER BY seq DESC) AS total FROM journal_text";
    const last = this.store.use((db) =>
      scalar<number>(db, `SELECT max(seq) FROM (${sizes}) WHERE total > ?`, TEXT_BYTES_KEPT),
    );
    if (!last) return;
    this.store.write((db) => {
      db.query("DELETE FROM journal_text WHERE seq <= ? AND body ->> 'summary' = ''").run(last);
      db.query("UPDATE journal_text SET body = json_remove(body, '$.cwd', '$.actions', '$.notes') WHERE seq <= ?").run(
        last,
      );
    });
  }

  /** Differs for a journal that was lost and begun again, whose lines are numbered afresh. */
  identity(): string {
    return `journal ${this.store.use((db) => scalar(db, "PRAGMA application_id"))}`;
  }

  /** The ends of an actor's calls since its turn last ended, with its subagents'. Oldest first. */
  turnOf(actor: string): { startedAt: number; lines: Line[] } {
    const session = sessionOf(actor);
    const isEnd = "kind IN ('turn-end', 'subagent-end') AND verdict = 'pass'";
    const [end] = this.lines(`session = ? AND actor = ? AND ${isEnd}`, [session, actor], 1);
    const lines = this.lines(`session = ? AND seq > ? AND ${IS_AFTER_A_CALL}`, [session, end?.seq ?? 0]);
    return {
      startedAt: end?.at ?? 0,
      lines: lines.filter((line) => actor === session || line.actor === actor).reverse(),
    };
  }
}

/** Texts are dropped by their size, at the upkeep. */
function trim(db: Database, lastSeq: number): void {
  if (lastSeq <= LINES_KEPT) return;
  const [newest, ruled] = [lastSeq - LINES_KEPT, "SELECT seq FROM journal WHERE rulings != '[]'"];
  const lastLapsed = scalar<number>(db, `${ruled} ORDER BY seq DESC LIMIT 1 OFFSET ${RULED_KEPT}`) ?? 0;
  const old = `SELECT seq FROM journal WHERE seq > ?1 - ${TRIM_EVERY} AND seq <= ?1 AND rulings = '[]'
    UNION ${ruled} AND seq <= min(?1, ?2)`;
  for (const table of ["journal_text", "journal"])
    db.query(`DELETE FROM ${table} WHERE seq IN (${old})`).run(newest, lastLapsed);
}

/** Of a line that has rulings. */
export const decisionIn = ({ rulings }: Line): { decision: string; shadow: boolean; rules: string[] } => ({
  decision: rulings[0]?.level ?? "pass",
  shadow: rulings.some(({ isShadow }) => isShadow),
  rules: rulings.map(({ rule }) => rule),
});

/** For a reader, who must not make its file. */
export const existingJournal = (place: Pick<Context, "project" | "resources">): Journal | undefined =>
  sizeOf(`${place.project.stateDir}/${SESSIONS_FILE}`) > 0 ? journalOf(place) : undefined;

export const journalOf = ({ resources }: Pick<Context, "resources">): Journal => new Journal(resources.use(openMarks));
