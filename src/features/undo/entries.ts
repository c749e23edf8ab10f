// Checkpoints and undone writes as one list.

import { resolve } from "node:path";
import { workingFolder } from "../../core/base/environment.ts";
import { Failure } from "../../core/base/failure.ts";
import { listed } from "../../core/base/words.ts";
import type { Context } from "../../core/operation/context.ts";
import { worktreeOf } from "../../core/operation/worktrees.ts";
import { bestEffort, logFailure } from "../../core/project/log.ts";
import { worktreeAt } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { isWithin } from "../../core/shell/paths.ts";
import { haveSameBytes } from "../../core/worktree/copies.ts";
import { authorsIn } from "./authors.ts";
import { limitsOf } from "./configured.ts";
import { hasContent } from "./contents.ts";
import { heldByGit } from "./in-git.ts";
import { keepDeletedWorktrees, keepWork } from "./keeper.ts";
import { causeOfRestore, isRestore, restoreOf, restoresAmong } from "./restores.ts";
import { type Checkpoint, existingStore, type Fate, isLoss, type KeptFile } from "./store.ts";
import { keptFile, type UndoEntry, undoEntries } from "./undone.ts";

export interface EntryFile {
  path: string;
  /** What happened to it, as the entry was made. */
  fate: Fate | "undone" | "created";
  /** As `lstat` gives it, or 0 where restoring removes the file. */
  mode: number;
  bytes: number;
  /** In a checkpoint, the digest of its bytes. Null where restoring removes it, or none are kept. */
  content: string | null;
}

export interface Entry {
  id: string;
  at: string;
  /** `loss` is uncommitted work that was removed or replaced, and `edit` an earlier version of work that lives on. */
  kind: "loss" | "edit" | "restore" | "undone";
  /** What restoring it would do. */
  label: string;
  /** The call, the rule or the restore that it comes from. */
  why: string;
  /** For an undone write, what the rules that refused it say. */
  message?: string;
  command: string | null;
  /** Empty where no call made the change. */
  actor: string;
  root: string;
  isRestored: boolean;
  /** The entry that takes its restore back. */
  restore?: string;
  files: EntryFile[];
  /** The first of its files. */
  path: string;
  /** For an undone write, the file that was taken out, and its size. Null for a deletion, and for a checkpoint. */
  file: string | null;
  bytes: number | null;
  /** Why it must be left alone. */
  unreadable?: string;
}

/** Takes in what has happened since the last hook, such as a deletion that was typed into an open shell. */
export async function catchUp(context: Context): Promise<void> {
  const { project, isLooking } = context;
  const store = existingStore(context);
  if (!store || isLooking || limitsOf(project).keep_days === 0) return;
  try {
    await keepDeletedWorktrees(context, (root) => authorsIn(project, root, []));
    for (const root of new Set([project.root, ...store.roots()])) {
      const own = { ...context, project: worktreeAt(project, root) };
      await keepWork(own, await worktreeOf(own).current(), authorsIn(project, own.project.root, []));
    }
  } catch (error) {
    // What was kept before can be read, though the state is read-only or the disk full.
    logFailure(project, "checkpoint", error);
  }
}

function fromUndone({ id, at, actor, root, path, why, message, unreadable }: UndoEntry, context: Context): Entry {
  const file = (unreadable ? undefined : keptFile(context.project, id)) ?? null;
  const { mode = 0, size: bytes = 0 } = (file && statOf(file)) || {};
  const isOfRestore = isRestore({ why });
  const again = file ? `redoes the refused write to ${path}` : `redoes the refused deletion of ${path}`;
  return {
    ...{ id, at, actor, root, path, why, message, unreadable, file },
    bytes: file === null ? null : bytes,
    kind: isOfRestore ? "restore" : "undone",
    label: unreadable ?? (isOfRestore ? `takes back the restore of ${path}` : again),
    command: bestEffort(context.project, "checkpoint", () => existingStore(context)?.commandOf(id)) ?? null,
    isRestored: !unreadable && (file ? haveSameBytes(file, `${root}/${path}`) : !statOf(`${root}/${path}`)),
    files: unreadable ? [] : [{ path, fate: "undone", mode, bytes, content: null }],
  };
}

function fromCheckpoint(checkpoint: Checkpoint, kept: KeptFile[], { project }: Context): Entry {
  const { id, at, root, cause, actor, call, command, restoredAt } = checkpoint;
  const files = [...kept.filter(isLoss), ...kept.filter((one) => !isLoss(one))].map(
    ({ path, fate, mode, size, content }): EntryFile => ({
      ...{ path, mode, bytes: size },
      fate: mode === 0 ? "created" : fate,
      content: content && hasContent(project, content) ? content : null,
    }),
  );
  const kind = cause === "restore" ? "restore" : kept.some(isLoss) ? "loss" : "edit";
  const held = files.filter(({ content, mode }) => content || mode === 0);
  const named = listed((held[0] ? held : files).map(({ path }) => path));
  const labels = {
    loss: `brings back ${named}`,
    edit: `puts back the earlier ${named}`,
    restore: `takes back the restore of ${named}`,
  };
  const whys = {
    call: command ?? "a command that was left running",
    between: "changed between calls",
    restore: causeOfRestore(call),
  };
  return {
    ...{ id, root, actor, kind, files, file: null, bytes: null },
    path: files[0]?.path ?? "",
    at: new Date(at).toISOString(),
    label: held[0] ? labels[kind] : `has no copy of ${named}`,
    why: whys[cause],
    command: command ?? null,
    isRestored: restoredAt !== null,
  };
}

/** Newest first. `id` narrows them to one. */
export async function entriesOf(context: Context, id?: string): Promise<Entry[]> {
  const store = existingStore(context);
  const checkpoints = (id === undefined ? store?.checkpoints() : store?.checkpoints("id = ?", id)) ?? [];
  const kept = new Map(checkpoints.map((checkpoint) => [checkpoint, store?.filesOf(checkpoint.id) ?? []]));
  // A stash that has been dropped since is a loss after all.
  const inGit = [...kept.values()].flat().filter(({ fate }) => fate === "in git");
  const held = await heldByGit(context.project, inGit, checkpoints.at(-1)?.at ?? 0);
  for (const file of inGit) if (!held.has(file)) file.fate = "replaced";
  const undone = undoEntries(context.project);
  const restores = [
    ...(store?.checkpoints("cause = ?", "restore") ?? []).map(({ id: own, call }) => ({ id: own, of: call })),
    ...restoresAmong(undone),
  ];
  const withRestore = (entry: Entry): Entry => {
    const restore = restoreOf(entry.id, restores);
    return restore === undefined ? entry : { ...entry, isRestored: restore !== null, restore: restore ?? undefined };
  };
  return [
    ...kept.entries().map(([checkpoint, files]) => fromCheckpoint(checkpoint, files, context)),
    ...undone.flatMap((entry) => (entry.id === (id ?? entry.id) ? fromUndone(entry, context) : [])),
  ]
    .map(withRestore)
    .sort((a, b) => b.at.localeCompare(a.at));
}

/** The latest loss by a call. One from between calls counts only where there is no such, or that has been restored. */
async function lastLoss(context: Context): Promise<Entry> {
  const isHere = ({ root }: Entry): boolean => root === context.project.root || !statOf(`${root}/.git`);
  const all = (await entriesOf(context)).filter((entry) => entry.kind === "loss" && isHere(entry));
  // An empty file that went, such as a lock, must not hide a loss before it.
  const holdsWork = ({ files }: Entry): boolean => files.some(({ bytes, content }) => bytes > 0 || !content);
  const losses = all.some(holdsWork) ? all.filter(holdsWork) : all;
  const byCall = losses.find(({ actor }) => actor !== "");
  const last = byCall && !byCall.isRestored ? byCall : losses[0];
  if (last) return last;
  throw new Failure(
    "not_found",
    "No uncommitted work has been lost in this worktree. `rutter undo list --all` gives all that is kept.",
  );
}

export async function mustFind(context: Context, id: string): Promise<Entry> {
  const entry = id.toLowerCase() === "last" ? await lastLoss(context) : (await entriesOf(context, id.toLowerCase()))[0];
  if (entry?.unreadable) throw new Failure("format_too_new", entry.unreadable);
  if (entry) return entry;
  throw new Failure("not_found", `Nothing is kept under ${id.slice(0, 40)}. \`rutter undo list\` gives the ids.`);
}

/** Of a loss's files, those that the call only edited, and that have been written since. Their later work must stay. */
export function workedOnSince({ kind, at, root, files }: Entry): EntryFile[] {
  const paths = new Set(files.map(({ path }) => path));
  const isOfDatabase = (path: string): boolean => path.endsWith("-wal") || paths.has(`${path}-wal`);
  return (kind === "loss" ? files : []).filter(
    ({ fate, path }) =>
      fate !== "removed" &&
      fate !== "replaced" &&
      !isOfDatabase(path) &&
      (statOf(`${root}/${path}`)?.mtimeMs ?? 0) > Date.parse(at) + 1,
  );
}

/** The files at or under these paths, which start from the working folder or from the entry's worktree. */
export function filesAt({ id, root, files }: Entry, paths: string[]): EntryFile[] {
  if (paths.length === 0) return files;
  const chosen = paths.flatMap((given) => {
    const under = (folder: string): EntryFile[] =>
      files.filter(({ path }) => isWithin(resolve(root, path), resolve(folder, given)));
    const own = under(workingFolder())[0] ? under(workingFolder()) : under(root);
    if (own[0]) return own;
    throw new Failure("not_found", `${id} holds no ${given}. \`rutter undo show ${id}\` names what it holds.`);
  });
  const databases = new Set(chosen.map(({ path }) => path.replace(/-wal$/, "")));
  return files.filter(({ path }) => databases.has(path.replace(/-wal$/, "")));
}
