import type { Database, SQLQueryBindings } from "bun:sqlite";
import { Failure } from "../../core/base/failure.ts";
import { sizeOf } from "../../core/base/stat.ts";
import type { Context } from "../../core/operation/context.ts";
import { writable } from "../../core/operation/writable.ts";
import type { Project } from "../../core/project/project.ts";
import { redact } from "../../core/secrets/redaction.ts";
import { databaseCache, transact } from "../../core/store/database.ts";
import type { DatabaseStore } from "../../core/store/durable.ts";
import { openDatabase } from "../../core/store/open.ts";
import type { Board, Lease } from "./board.ts";

const MIGRATIONS = [
  `CREATE TABLE task (
     seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE COLLATE NOCASE, title TEXT NOT NULL, priority INTEGER NOT NULL,
     parent TEXT COLLATE NOCASE, scopes TEXT NOT NULL, globs TEXT NOT NULL, creator TEXT NOT NULL, created_at INTEGER NOT NULL,
     state TEXT NOT NULL DEFAULT 'pending', attempt INTEGER NOT NULL DEFAULT 0,
     owner TEXT NOT NULL DEFAULT '', actor TEXT NOT NULL DEFAULT '', workspace TEXT NOT NULL DEFAULT '',
     isolated INTEGER NOT NULL DEFAULT 0, is_open INTEGER NOT NULL DEFAULT 0, has_ended INTEGER NOT NULL DEFAULT 0,
     lease_ms INTEGER NOT NULL DEFAULT 0, expires_at INTEGER NOT NULL DEFAULT 0,
     base_ref TEXT, start_commit TEXT, work_commit TEXT, blocker TEXT
   );
   CREATE INDEX task_in_order ON task (state, priority DESC, seq);
   CREATE INDEX task_by_expiry ON task (expires_at) WHERE expires_at > 0;
   CREATE INDEX task_by_parent ON task (parent);
   CREATE TABLE dependency (
     task TEXT NOT NULL COLLATE NOCASE, needs TEXT NOT NULL COLLATE NOCASE, PRIMARY KEY (task, needs)
   ) WITHOUT ROWID;
   CREATE TABLE history (
     seq INTEGER PRIMARY KEY, task TEXT NOT NULL, at INTEGER NOT NULL, actor TEXT NOT NULL, event TEXT NOT NULL, detail TEXT NOT NULL
   );
   CREATE INDEX history_by_task ON history (task);
   CREATE TABLE integration (
     id INTEGER PRIMARY KEY, task TEXT NOT NULL, work_commit TEXT NOT NULL, base_ref TEXT NOT NULL, verify_command TEXT,
     at INTEGER NOT NULL, state TEXT NOT NULL DEFAULT 'queued', worker TEXT, expires_at INTEGER,
     base_commit TEXT, merged_commit TEXT, ledger_seq INTEGER, detail TEXT
   );
   CREATE INDEX integration_by_state ON integration (state);
   CREATE UNIQUE INDEX one_item_a_task ON integration (task) WHERE state IN ('queued', 'active', 'verified');
   CREATE UNIQUE INDEX one_active_item ON integration (state) WHERE state = 'active';
   CREATE TABLE message (
     id INTEGER PRIMARY KEY, at INTEGER NOT NULL, sender TEXT NOT NULL, sender_actor TEXT NOT NULL,
     address TEXT NOT NULL, task TEXT, text TEXT NOT NULL, delivered_at INTEGER, delivered_to TEXT
   );
   CREATE INDEX message_waiting ON message (address) WHERE delivered_at IS NULL;
   CREATE TABLE agent (
     actor TEXT PRIMARY KEY, type TEXT NOT NULL, workspace TEXT NOT NULL, started_at INTEGER NOT NULL, ended_at INTEGER
   );
   CREATE TABLE loop (
     holder TEXT PRIMARY KEY, workspace TEXT NOT NULL, checks TEXT NOT NULL, prompt TEXT, max_iterations INTEGER NOT NULL,
     iterations INTEGER NOT NULL, state TEXT NOT NULL, at INTEGER NOT NULL
   )`,
  // Several items are tried together.
  "DROP INDEX one_active_item",
];

export const TASK_STORE: DatabaseStore = {
  name: "tasks",
  nouns: ["task", "tasks"],
  database: { file: "tasks.db", migrations: MIGRATIONS, patienceMs: 8000, counted: "task" },
  quoting: ["detail", "blocker", "text"],
};

export const STATES = ["pending", "active", "completed", "integrating", "integrated", "cancelled"] as const;

/** Its lease's fields are those of its last claim. */
export interface Task extends Lease {
  title: string;
  priority: number;
  parent: string | null;
  /** As they were given. */
  scopes: string[];
  creator: string;
  created_at: number;
  state: (typeof STATES)[number];
  attempt: number;
  base_ref: string | null;
  start_commit: string | null;
  work_commit: string | null;
  /** Why its work came back. */
  blocker: string | null;
}

type Row = Omit<Task, "scopes" | "globs"> & { scopes: string; globs: string };

export const storePath = ({ stateDir }: Project): string => `${stateDir}/${TASK_STORE.database.file}`;

export class TaskStore {
  readonly db: Database;

  constructor(readonly project: Project) {
    this.db = openDatabase(project, TASK_STORE);
  }

  close(): void {
    this.db.close();
  }

  all<Result>(sql: string, ...params: SQLQueryBindings[]): Result[] {
    return this.db.query<Result, SQLQueryBindings[]>(sql).all(...params);
  }

  column(sql: string, ...params: SQLQueryBindings[]): string[] {
    return this.db
      .query(sql)
      .values(...params)
      .map(([value]) => String(value));
  }

  /** Returns the new row's id. */
  run(sql: string, ...params: SQLQueryBindings[]): number {
    const values = params.map((value) => (typeof value === "string" ? redact(value) : value));
    return Number(this.db.query(sql).run(...values).lastInsertRowid);
  }

  tasks(where: string, ...params: SQLQueryBindings[]): Task[] {
    return this.all<Row>(`SELECT * FROM task WHERE ${where}`, ...params).map((row) => ({
      ...row,
      scopes: JSON.parse(row.scopes),
      globs: JSON.parse(row.globs),
    }));
  }

  task(id: string): Task {
    const [task] = this.tasks("id = ?", id);
    if (task) return task;
    throw new Failure("task_not_found", `There is no task ${id}. \`rutter task list\` names them.`);
  }

  set<Thing extends { id: string | number }>(
    table: "task" | "integration",
    thing: Thing,
    fields: Partial<Thing>,
  ): Thing {
    const entries = Object.entries(fields).filter(([, value]) => value !== undefined);
    const values = entries.map(([, value]) => (Array.isArray(value) ? JSON.stringify(value) : value));
    const names = entries.map(([name]) => `${name} = ?`).join();
    if (names) this.run(`UPDATE ${table} SET ${names} WHERE id = ?`, ...(values as SQLQueryBindings[]), thing.id);
    return { ...thing, ...Object.fromEntries(entries) };
  }

  record({ id }: Pick<Task, "id">, actor: string, event: string, detail = ""): void {
    this.run("INSERT INTO history VALUES (NULL, ?, ?, ?, ?, ?)", id, Date.now(), actor, event, detail);
  }

  noteIn(actor: string, workspace: string): void {
    this.run("UPDATE agent SET workspace = ? WHERE actor = ?", workspace, actor);
  }

  board(): Board {
    return {
      leases: this.tasks("state = 'active'").map(
        ({ id, owner, actor, workspace, isolated, is_open, has_ended, globs, expires_at, lease_ms }) => ({
          ...{ id, owner, actor, workspace, isolated, is_open, has_ended, globs, expires_at, lease_ms },
        }),
      ),
      mail: this.column("SELECT DISTINCT address FROM message WHERE delivered_at IS NULL"),
      places: new Map(
        this.db.query("SELECT actor, workspace FROM agent WHERE ended_at IS NULL").values() as [string, string][],
      ),
      hasLoops: this.column("SELECT 1 FROM loop WHERE state = 'running'").length > 0,
    };
  }

  change<Result>(work: () => Result): Result {
    return transact(this.db, work);
  }
}

const boards = databaseCache<Board>();

/** Asked around every call, so it is kept until the store is next written to. Undefined where there is no store. */
export function boardOf(place: Place): Board | undefined {
  const store = sizeOf(storePath(place.project)) > 0 ? storeOf(place) : undefined;
  return store && boards(store.db, "", () => store.board());
}

const openStore = (project: Project): TaskStore => new TaskStore(project);

export type Place = Pick<Context, "project" | "resources" | "isLooking">;

/** With no state folder it is empty, so that a read creates nothing. */
export const storeOf = ({ resources }: Place): TaskStore => resources.use(openStore);

export const writableStore = (place: Place): TaskStore => writable(place, openStore);
