// Puts a checkpoint's files back. All that this replaces is first kept in a checkpoint of its own.

import type { Stats } from "node:fs";
import { chmodSync, constants, mkdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname } from "node:path";
import { Failure } from "../../core/base/failure.ts";
import { signatureOf } from "../../core/base/files.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { entriesIn, statOf } from "../../core/shell/disk.ts";
import { copyContent, digestOf, isSound, readContent, storeContent } from "./contents.ts";
import type { Entry, EntryFile } from "./entries.ts";
import { FILE_LIMIT } from "./limits.ts";
import { type KeptFile, storeOf } from "./store.ts";

/** SQLite would apply a later one to the restored database, and ruin it. */
const DATABASE_LOGS = ["-wal", "-shm", "-journal"];

export const isLink = (mode: number): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

/** Where a file or a link stands in place of one of a path's folders, the path leads to nothing of this worktree's. */
function blockerOf(root: string, path: string): string | undefined {
  const folders = [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  return folders.find((folder) => statOf(`${root}/${folder}`)?.isDirectory() === false);
}

export const statIn = (root: string, path: string): Stats | undefined =>
  blockerOf(root, path) ? undefined : statOf(`${root}/${path}`);

export async function isInPlace(root: string, { path, mode, bytes, content }: EntryFile): Promise<boolean> {
  const stats = statIn(root, path);
  if (mode === 0) return !stats || stats.isDirectory();
  if (!content || stats?.mode !== mode || stats.size !== bytes) return false;
  return (await digestOf(`${root}/${path}`, stats)) === content;
}

/** The files that must go for one to stand at a path. */
function inTheWay(root: string, path: string): string[] {
  const [found, folders]: [string[], string[]] = [[], []];
  const blocker = blockerOf(root, path);
  const stats = statIn(root, blocker ?? path);
  if (stats) (stats.isDirectory() ? folders : found).push(blocker ?? path);
  for (const folder of folders) {
    for (const entry of entriesIn(`${root}/${folder}`))
      (entry.isDirectory() ? folders : found).push(`${folder}/${entry.name}`);
    if (found.length > FILE_LIMIT || basename(folder) === ".git")
      throw new Failure(
        "cannot_restore",
        `${path} is now a large folder or a repository. Move it away, then try again.`,
      );
  }
  return found;
}

async function place(project: Project, root: string, { path, mode, content }: EntryFile): Promise<void> {
  if (!content) return;
  const target = `${root}/${path}`;
  const fresh = `${dirname(target)}/.rutter-${crypto.randomUUID().slice(0, 8)}.tmp`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    if (isLink(mode)) symlinkSync(readContent(project, content), fresh);
    else {
      await copyContent(project, content, fresh);
      chmodSync(fresh, mode & 0o7777);
    }
    // Only empty folders are left in it.
    if (statOf(target)?.isDirectory()) rmSync(target, { recursive: true });
    renameSync(fresh, target);
  } finally {
    rmSync(fresh, { force: true });
  }
}

export interface Restored {
  restored: string[];
  /** Those that have no sound copy. */
  missing: string[];
  /** The checkpoint that holds what was replaced. */
  replaced: string | null;
}

export async function restoreCheckpoint(context: Context, entry: Entry, files: EntryFile[]): Promise<Restored> {
  const [{ project, actor }, { id, root }] = [context, entry];
  const [due, missing]: [EntryFile[], string[]] = [[], []];
  for (const one of files) {
    if (await isInPlace(root, one)) continue;
    if (one.mode === 0 || (one.content && (await isSound(project, one.content)))) due.push(one);
    else missing.push(one.path);
  }
  if (due.length === 0) return { restored: [], missing, replaced: null };

  const own = new Set(files.map(({ path }) => path));
  const logs = due.flatMap(({ path }) => DATABASE_LOGS.map((ending) => path + ending));
  const staleLogs = logs.filter((path) => !own.has(path) && statIn(root, path)?.isFile());
  const displaced = new Map<string, string>();
  const kept: KeptFile[] = [];
  for (const path of new Set([...due.flatMap((one) => inTheWay(root, one.path)), ...staleLogs])) {
    const stats = statOf(`${root}/${path}`);
    if (!stats?.isFile() && !stats?.isSymbolicLink())
      throw new Failure("cannot_restore", `${path} is now a pipe, a socket or a device. Move it away, then try again.`);
    const content = await storeContent(project, `${root}/${path}`, stats);
    displaced.set(path, signatureOf(stats));
    kept.push({ path, mode: stats.mode, size: stats.size, content, fate: "replaced", isUntold: false });
  }
  for (const { path } of due.filter((one) => !displaced.has(one.path)))
    kept.push({ path, mode: 0, size: 0, content: null, fate: "edited", isUntold: false });
  const store = storeOf(context);
  const replaced = store.addRestore(root, { cause: "restore", actor, call: id }, kept);

  const requireUnchanged = (path: string): void => {
    const stats = statIn(root, path);
    if (stats && !stats.isDirectory() && signatureOf(stats) !== displaced.get(path))
      throw new Failure("file_changed", `Another program is writing ${path}. Nothing was lost; try again.`);
  };
  const written = new Set(due.flatMap(({ path, content }) => (content ? path : [])));
  for (const path of displaced.keys()) requireUnchanged(path);
  for (const path of displaced.keys()) if (!written.has(path)) rmSync(`${root}/${path}`);
  for (const one of due) await place(project, root, one);
  store.markRestored(id);
  return { restored: due.map(({ path }) => path), missing, replaced };
}
