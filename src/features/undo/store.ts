// The index of what is kept: each worktree's uncommitted files as they were last seen, and the checkpoints, which hold
// the versions that have left the worktree since.

import type { Database } from "bun:sqlite";
import { relative, resolve } from "node:path";
import { signatureOf } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { scalar } from "../../core/store/database.ts";
import { ExpendableStore } from "../../core/store/expendable.ts";
import { contentsDir } from "./contents.ts";

export const STORE_FILE = "checkpoints.db";

const MIGRATIONS = [
  `CREATE TABLE present (
     root TEXT NOT NULL, path TEXT NOT NULL, mode INTEGER NOT NULL, size INTEGER NOT NULL, content TEXT,
     signature TEXT NOT NULL, makers TEXT NOT NULL, PRIMARY KEY (root, path)
   ) WITHOUT ROWID;
   CREATE TABLE checkpoint (
     seq INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, at INTEGER NOT NULL, root TEXT NOT NULL,
     cause TEXT NOT NULL, actor TEXT NOT NULL, call TEXT NOT NULL, restoredAt INTEGER
   );
   CREATE INDEX checkpoint_by_call ON checkpoint (call);
   CREATE TABLE file (
     id TEXT NOT NULL, path TEXT NOT NULL, mode INTEGER NOT NULL, size INTEGER NOT NULL, content TEXT,
     fate TEXT NOT NULL, isUntold INTEGER NOT NULL, PRIMARY KEY (id, path)
   ) WITHOUT ROWID;
   CREATE INDEX file_untold ON file (id) WHERE isUntold;
   CREATE TABLE command (id TEXT PRIMARY KEY, text TEXT NOT NULL) WITHOUT ROWID`,
  "CREATE INDEX file_in_git ON file (path) WHERE fate = 'in git'",
];

export interface Version {
  /** From the worktree's root. A folder that has too many files to keep ends in a slash. */
  path: string;
  /** As `lstat` gives it, or 0 for no file. */
  mode: number;
  size: number;
  /** Null where its bytes were not kept. */
  content: string | null;
}

export interface Present extends Version {
  /** Empty where the file must be read again. */
  signature: string;
  /** The programs whose output it is, by digests with spaces between them. Empty for what someone wrote. */
  makers: string;
}

/** `moved` is in the worktree under another name, and `in git` in a stash or a commit. `edited` lost little or nothing. */
export type Fate = "removed" | "replaced" | "edited" | "moved" | "in git";

export const isLoss = ({ fate }: { fate: Fate }): boolean => fate === "removed" || fate === "replaced";

export interface KeptFile extends Version {
  fate: Fate;
  /** The agent and the person are yet to hear of its loss. */
  isUntold: boolean;
}

export interface Cause {
  /** `between` calls, it was a person or some other program. */
  cause: "call" | "between" | "restore";
  actor: string;
  /** The call's key, or the id of what was restored. */
  call: string;
  command?: string;
  /** When the call began, unless it is one that goes on unseen. */
  since?: number;
}

export interface Checkpoint extends Cause {
  id: string;
  at: number;
  root: string;
  restoredAt: number | null;
}

export const newId = (): string => crypto.randomUUID().slice(0, 8);

export class CheckpointStore extends ExpendableStore {
  override readonly textColumns: [string, string][] = [["command", "text"]];
  private seen: { db?: Database; dataVersion?: number; contents?: string } = {};
  private changesByOthers = 0;

  constructor(private readonly place: Project) {
    super(place, STORE_FILE, MIGRATIONS);
  }

  /** From the state, so that a repository that is moved or copied finds its own files. */
  private stored(root: string): string {
    return relative(this.place.stateDir, root);
  }

  private contentsStamp(): string {
    const stats = statOf(contentsDir(this.place));
    return stats ? signatureOf(stats) : "";
  }

  /** Rises when another process has changed the index or the contents, as an erase does. */
  generation(): number {
    const [before, contents] = [this.seen, this.contentsStamp()];
    this.seen = this.use((db) => ({ db, dataVersion: scalar<number>(db, "PRAGMA data_version"), contents }));
    if (before.db !== this.seen.db || before.dataVersion !== this.seen.dataVersion || before.contents !== contents)
      this.changesByOthers++;
    return this.changesByOthers;
  }

  /** Call when this process has added or removed contents. */
  noteOwnContents(): void {
    this.seen.contents = this.contentsStamp();
  }

  roots(): string[] {
    const roots = this.use((db) => db.query("SELECT DISTINCT root FROM present").values().flat() as string[]);
    return roots.map((root) => resolve(this.place.stateDir, root));
  }

  present(root: string, where = "true"): Present[] {
    const sql = `SELECT path, mode, size, content, signature, makers FROM present WHERE root = ? AND ${where}`;
    return this.use((db) => db.query<Present, [string]>(sql).all(this.stored(root)));
  }

  contentsOutside(root: string): Set<string> {
    const sql = "SELECT content FROM present WHERE root != ?";
    return new Set(this.use((db) => db.query(sql).values(this.stored(root)).flat() as string[]));
  }

  /** False, with nothing written, where another process has changed one of these rows since `before` was read. */
  update(
    root: string,
    rows: { path: string; before?: Present; after?: Present; isUnstashed?: boolean }[],
    kept: Map<Cause, KeptFile[]>,
  ): boolean {
    const own = this.stored(root);
    return this.write((db) => {
      const storedAt = (path: string): string | undefined =>
        scalar(db, "SELECT coalesce(content, '') FROM present WHERE root = ? AND path = ?", own, path);
      if (rows.some(({ path, before }) => storedAt(path) !== (before && (before.content ?? "")))) return false;
      // What has come back from a stash is not lost when that stash goes.
      const returned = db.query(
        `UPDATE file SET fate = 'edited' WHERE fate = 'in git' AND path = ? AND (content = ? OR ?)`,
      );
      for (const { path, after, isUnstashed = false } of rows) {
        if (after) returned.run(path, after.content, isUnstashed);
        if (!after) db.query("DELETE FROM present WHERE root = ? AND path = ?").run(own, path);
        else
          db.query("REPLACE INTO present VALUES (?, ?, ?, ?, ?, ?, ?)").run(
            ...[own, path, after.mode, after.size, after.content, after.signature, after.makers],
          );
      }
      for (const [cause, files] of kept) this.add(db, root, cause, files);
      return true;
    });
  }

  /** Keeps what a restore is about to replace. Those files are then new to the next look, which so records no change. */
  addRestore(root: string, cause: Cause, files: KeptFile[]): string {
    return this.write((db) => {
      for (const { path } of files)
        db.query("DELETE FROM present WHERE root = ? AND path = ?").run(this.stored(root), path);
      this.changesByOthers++;
      return this.insert(db, root, cause, files);
    });
  }

  /** A call that another's hook saw half done has one checkpoint all the same. One that has no end has, until it is told of. */
  private add(db: Database, root: string, cause: Cause, files: KeptFile[]): void {
    const first = `SELECT id FROM checkpoint WHERE call = ? AND root = ? AND cause = 'call' AND restoredAt IS NULL
      AND (at >= ? OR id IN (SELECT id FROM file WHERE isUntold)) ORDER BY seq`;
    const begun = scalar<string>(db, first, cause.call, this.stored(root), cause.since ?? Number.MAX_SAFE_INTEGER);
    const held = new Map(begun ? this.filesOf(begun).map((file) => [file.path, file]) : []);
    const { fresh, again } = Object.groupBy(files, ({ path }) => (held.has(path) ? "again" : "fresh"));
    if (fresh) this.insert(db, root, cause, fresh, begun);
    // What the call itself put in the place of lost work must not pass for the latest loss.
    const demoted = (file: KeptFile): KeptFile =>
      cause.since && isLoss(held.get(file.path) ?? file) ? { ...file, fate: "edited", isUntold: false } : file;
    if (again) this.insert(db, root, cause, again.map(demoted));
  }

  private insert(
    db: Database,
    root: string,
    { cause, actor, call, command }: Cause,
    files: KeptFile[],
    into?: string,
  ): string {
    const id = into ?? newId();
    if (into) db.query("UPDATE checkpoint SET at = ? WHERE id = ?").run(Date.now(), into);
    else {
      const row = [id, Date.now(), this.stored(root), cause, actor, call];
      db.query("INSERT INTO checkpoint VALUES (NULL, ?, ?, ?, ?, ?, ?, NULL)").run(...row);
      if (command) db.query("INSERT INTO command VALUES (?, ?)").run(id, command);
    }
    for (const { path, mode, size, content, fate, isUntold } of files)
      db.query("INSERT INTO file VALUES (?, ?, ?, ?, ?, ?, ?)").run(id, path, mode, size, content, fate, isUntold);
    return id;
  }

  /** Newest first. */
  checkpoints(where = "true", ...params: string[]): Checkpoint[] {
    const sql = `SELECT id, at, root, cause, actor, call, restoredAt, text AS command
      FROM checkpoint LEFT JOIN command USING (id) WHERE ${where} ORDER BY seq DESC`;
    return this.use((db) => db.query<Checkpoint, string[]>(sql).all(...params)).map((row) => ({
      ...row,
      root: resolve(this.place.stateDir, row.root),
      command: row.command ?? undefined,
    }));
  }

  filesOf(id: string): KeptFile[] {
    const sql = "SELECT path, mode, size, content, fate, isUntold FROM file WHERE id = ?";
    return this.use((db) => db.query<KeptFile, [string]>(sql).all(id));
  }

  markTold(id: string): void {
    this.write((db) => db.query("UPDATE file SET isUntold = 0 WHERE id = ? AND isUntold").run(id));
  }

  markRestored(id: string): void {
    this.write((db) => db.query("UPDATE checkpoint SET restoredAt = ? WHERE id = ?").run(Date.now(), id));
  }

  /** For an undone write, which is stored apart and backed up, as its command must not be. */
  setCommand(id: string, text: string): void {
    this.write((db) => db.query("REPLACE INTO command VALUES (?, ?)").run(id, text));
  }

  commandOf(id: string): string | undefined {
    return this.use((db) => scalar(db, "SELECT text FROM command WHERE id = ?", id));
  }
}

export const openStore = (project: Project): CheckpointStore => new CheckpointStore(project);

export const storeOf = ({ resources }: Pick<Context, "resources">): CheckpointStore => resources.use(openStore);

/** For a reader, who must not make its file. */
export const existingStore = (place: Pick<Context, "project" | "resources">): CheckpointStore | undefined =>
  statOf(`${place.project.stateDir}/${STORE_FILE}`) && storeOf(place);
