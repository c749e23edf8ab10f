// Keeps a worktree's uncommitted files. Each look stores what is new, and files each version that has left the worktree
// under whoever may have changed it. So no hook need see a loss happen: any later look finds it.

import type { Stats } from "node:fs";
import { codeOf } from "../../core/base/failure.ts";
import { settledSignature } from "../../core/base/files.ts";
import { pauseAt } from "../../core/base/pause.ts";
import type { Context } from "../../core/operation/context.ts";
import { worktreeOf } from "../../core/operation/worktrees.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { isBusy } from "../../core/store/database.ts";
import type { Files } from "../../core/worktree/listing.ts";
import type { Author, AuthorOf } from "./authors.ts";
import { limitsOf } from "./configured.ts";
import { digestOf, hasContent, hasRoomFor, storeContent } from "./contents.ts";
import { type Signatures, TOO_MANY } from "./ignored-files.ts";
import { type Limits, MEGABYTE } from "./limits.ts";
import { type CheckpointStore, type Present, storeOf } from "./store.ts";
import { Work } from "./work.ts";

/** A harness gives a hook ten seconds. What is left over is kept by the next look. */
const PATIENCE_MS = 5000;
/** A file this new may be one that git's listing came too early for. */
const FRESH_MS = 2000;
/** The store is trimmed whenever about this share of its size has been added. */
const TRIM_SHARE = 1 / 32;

export interface Change {
  path: string;
  before?: Present;
  /** Undefined for a file that is gone, or is no longer uncommitted. */
  after?: Present;
  /** It is no longer uncommitted, but still there. */
  isClean?: boolean;
  /** Its bytes or its mode are not what they were. */
  differs: boolean;
  /** The call that changed it takes files out of a stash. */
  isUnstashed?: boolean;
}

/** Why some files are not kept, though they are within the limits. */
export type Shortfall = "time" | "space" | undefined;

const isFile = (stats: Stats | undefined): stats is Stats => Boolean(stats?.isFile() || stats?.isSymbolicLink());

/** One look's reading of the files that may have changed. */
class Reading {
  shortfall: Shortfall;
  addedBytes = 0;
  private readonly startedAt = Date.now();

  constructor(
    private readonly project: Project,
    private readonly limits: Limits,
    private room: number,
  ) {}

  async ofWork(path: string, stats: Stats | undefined, before: Present | undefined): Promise<Change | undefined> {
    if (path.endsWith("/")) {
      const after = { path, mode: stats?.mode ?? 0, size: 0, content: null, signature: TOO_MANY, makers: "" };
      return stats ? { path, before, after, differs: false } : before && { path, before, differs: true };
    }
    if (!isFile(stats)) return before && { path, before, differs: true };
    const [signature, { mode, size }] = [settledSignature(stats), stats];
    if (signature && signature === before?.signature && before.content) return undefined;
    this.room += before?.content ? before.size : 0;
    const content = await this.stored(path, stats, before);
    const after = { path, mode, size, content, signature, makers: before?.makers ?? "" };
    if (Bun.deepEquals(before, after)) return undefined;
    // Of a file that was not kept, only the size tells.
    const differs =
      !before || (before.content ? before.content !== content || before.mode !== mode : size < before.size);
    return { path, before, after, differs };
  }

  /** It has been committed, put back or deleted. */
  async ofFormerWork(before: Present): Promise<Change | undefined> {
    const { path } = before;
    const file = `${this.project.root}/${path}`;
    const stats = statOf(file);
    if (path.endsWith("/") || !isFile(stats)) return { path, before, differs: !(path.endsWith("/") && stats) };
    const isSame =
      !before.content ||
      (before.signature !== "" && settledSignature(stats) === before.signature) ||
      (stats.mode === before.mode && stats.size === before.size && (await digestOf(file, stats)) === before.content);
    if (isSame && stats.ctimeMs > this.startedAt - FRESH_MS) return undefined;
    return { path, before, isClean: true, differs: !isSame };
  }

  private async stored(path: string, stats: Stats, before: Present | undefined): Promise<string | null> {
    const [{ project }, file] = [this, `${this.project.root}/${path}`];
    if (stats.size > Math.min(this.limits.file_megabytes * MEGABYTE, this.room)) return null;
    try {
      const earlier = before?.size === stats.size && before.content && hasContent(project, before.content);
      let content = earlier && (await digestOf(file, stats)) === before.content ? before.content : null;
      if (!content && Date.now() - this.startedAt > PATIENCE_MS) this.shortfall ??= "time";
      else if (!content && !hasRoomFor(project, stats)) this.shortfall = "space";
      else if (!content) {
        content = await storeContent(project, file, stats);
        this.addedBytes += Math.max(4096, stats.size);
      }
      if (content) this.room -= stats.size;
      return content;
    } catch (error) {
      if (["ENOSPC", "EDQUOT"].includes(codeOf(error))) this.shortfall = "space";
      // Unless the file itself has gone, or cannot be read.
      else if (!["ENOENT", "EACCES", "EPERM", "EISDIR", "EINVAL"].includes(codeOf(error))) throw error;
      return null;
    }
  }
}

class Keeper {
  private readonly work: Work;
  private readonly store: CheckpointStore;
  private present = new Map<string, Present>();
  private generation = 0;
  /** The work as it was when all of it had last been gone through. */
  private done: Signatures | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly context: Context) {
    this.work = new Work(worktreeOf(context), context.resources.isKept);
    this.store = storeOf(context);
  }

  look(files: Files, authorOf: AuthorOf): Promise<Shortfall> {
    const look = this.queue.then(async () => {
      const work = await this.work.current(files);
      for (const giveUpAt = Date.now() + PATIENCE_MS; ; await Bun.sleep(10)) {
        try {
          return await this.keep(work, files, authorOf);
        } catch (error) {
          this.generation = 0;
          if (!(isBusy(error) || error === OVERTAKEN) || Date.now() > giveUpAt) throw error;
        }
      }
    });
    this.queue = look.catch(() => {});
    return look;
  }

  close(): void {
    this.work.close();
  }

  /** A file whose copy has been erased is one that is not kept yet. */
  private reload(): void {
    const { project } = this.context;
    const rows = this.store.present(project.root);
    this.present = new Map(
      rows.map((row) => [row.path, !row.content || hasContent(project, row.content) ? row : { ...row, signature: "" }]),
    );
    this.done = undefined;
  }

  private async changesIn(work: Signatures, reading: Reading): Promise<Change[]> {
    const { present, done } = this;
    const due: [string, Stats | undefined][] = [];
    for (const [path, signature] of work) {
      const before = present.get(path);
      if (done ? done.get(path) !== signature : !before?.content || before.signature !== signature)
        due.push([path, statOf(`${this.context.project.root}/${path}`)]);
    }
    const changes: (Change | undefined)[] = [];
    // Where room or time runs out, it is the largest that are left.
    for (const [path, stats] of due.sort(([, a], [, b]) => (a?.size ?? 0) - (b?.size ?? 0)))
      await pauseAt(10 * changes.push(await reading.ofWork(path, stats, present.get(path))) - 1);
    for (const before of present.values())
      if (!work.has(before.path)) await pauseAt(changes.push(await reading.ofFormerWork(before)));
    return changes.filter((change) => change !== undefined);
  }

  private async keep(work: Signatures, files: Files, authorOf: AuthorOf): Promise<Shortfall> {
    const { store, context } = this;
    const generation = store.generation();
    if (generation !== this.generation) this.reload();
    this.generation = generation;
    if (work === this.done) return undefined;

    const limits = limitsOf(context.project);
    let room = (limits.megabytes * MEGABYTE) / 2;
    for (const { content, size } of this.present.values()) room -= content ? size : 0;
    const reading = new Reading(context.project, limits, room);
    const changes = await this.changesIn(work, reading);
    if (reading.addedBytes > 0) store.noteOwnContents();
    if (changes.length > 0) {
      for (const change of changes) {
        const { path, before, after, differs } = change;
        if (!after || !differs) continue;
        after.makers = !before || before.makers ? makersOf(authorOf(path), path) : "";
        change.isUnstashed = authorOf(path).unstashes;
      }
      const kept = changes.some(({ before, differs }) => before && differs)
        ? await (await import("./fates.ts")).filedByCause(changes, this.present, authorOf, context.project, files)
        : new Map();
      if (!store.update(context.project.root, changes, kept)) throw OVERTAKEN;
      for (const { path, after } of changes)
        if (after) this.present.set(path, after);
        else this.present.delete(path);
    }
    this.done = reading.shortfall ? undefined : work;
    // By chance, so that no process need count for the others.
    if (reading.addedBytes > Math.random() * TRIM_SHARE * limits.megabytes * MEGABYTE)
      (await import("./trimming.ts")).trimCheckpoints(context);
    return reading.shortfall;
  }
}

const OVERTAKEN = new Error("Other processes kept changing the checkpoints.");

const makersOf = (author: Author, path: string): string => (author.aimsAt(path) ? "" : author.makers.join(" "));

class Keepers extends Map<string, Keeper> {
  close(): void {
    for (const keeper of this.values()) keeper.close();
  }
}

const openKeepers = (): Keepers => new Keepers();

/** In the context's worktree. */
export const keepWork = (context: Context, files: Files, authorOf: AuthorOf): Promise<Shortfall> =>
  context.resources
    .use(openKeepers)
    .getOrInsertComputed(context.project.root, () => new Keeper(context))
    .look(files, authorOf);

/** A worktree that has been deleted has lost all that it held. */
export async function keepDeletedWorktrees(context: Context, authorIn: (root: string) => AuthorOf): Promise<void> {
  const store = storeOf(context);
  for (const root of store.roots().filter((one) => one !== context.project.root && !statOf(`${one}/.git`))) {
    const keepers = context.resources.use(openKeepers);
    keepers.get(root)?.close();
    keepers.delete(root);
    const [rows, elsewhere] = [store.present(root), store.contentsOutside(root)];
    const changes = rows.map((before) => ({
      path: before.path,
      before,
      differs: !elsewhere.has(before.content ?? ""),
    }));
    const { filedByCause } = await import("./fates.ts");
    store.update(root, changes, await filedByCause(changes, new Map(), authorIn(root), context.project));
  }
}
