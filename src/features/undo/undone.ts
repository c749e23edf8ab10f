// Puts a file back without ever writing over bytes: what is there is moved aside whole, and kept.

import {
  chmodSync,
  constants,
  copyFileSync,
  cpSync,
  linkSync,
  mkdirSync,
  renameSync,
  rmSync,
  type Stats,
} from "node:fs";
import { dirname } from "node:path";
import * as v from "valibot";
import { codeOf, messageOf } from "../../core/base/failure.ts";
import { namesIn, readOwn, writeAtomically } from "../../core/base/files.ts";
import { checkFormat } from "../../core/base/format-version.ts";
import { shownCommand } from "../../core/journal/call-text.ts";
import type { Context } from "../../core/operation/context.ts";
import type { Project } from "../../core/project/project.ts";
import { statOf } from "../../core/shell/disk.ts";
import { secretKind } from "../../core/shell/secret-files.ts";
import type { DurableStore } from "../../core/store/durable.ts";
import { storeOf } from "./store.ts";

const FORMAT = 1;

const EntrySchema = v.object({
  id: v.string(),
  at: v.string(),
  actor: v.string(),
  root: v.string(),
  path: v.string(),
  why: v.string(),
  /** What the rules that refused the write say. */
  message: v.optional(v.string()),
});
export interface UndoEntry extends v.InferOutput<typeof EntrySchema> {
  /** Why it must be left alone: it is in a later format, and only its id and its folder's time are known. */
  unreadable?: string;
}

const StoredSchema = v.pipe(v.string(), v.parseJson(), v.looseObject({ format: v.optional(v.unknown()) }));

export const isSecret = (root: string, path: string): boolean =>
  secretKind(`${root}/${path}`, "/", false) !== undefined;

export const UNDO_STORE: DurableStore = {
  name: "guards",
  nouns: ["undone write", "undone writes"],
  folder: "rules/undo",
  isPrivate(dir) {
    const { root, path } = Object(v.safeParse(StoredSchema, readOwn(`${dir}/entry.json`)).output);
    return isSecret(root, path);
  },
};

export const entryDir = (project: Project, id: string): string => `${project.stateDir}/${UNDO_STORE.folder}/${id}`;

/** The file that was taken out of the worktree. There is none where a deletion was undone. */
export const keptFile = (project: Project, id: string): string | undefined =>
  statOf(`${entryDir(project, id)}/kept`) && `${entryDir(project, id)}/kept`;

function entryAt(project: Project, id: string): UndoEntry[] {
  const dir = entryDir(project, id);
  const stored = v.safeParse(StoredSchema, readOwn(`${dir}/entry.json`));
  if (!stored.success) return [];
  try {
    checkFormat(stored.output.format, FORMAT, `The undo entry ${id}`);
  } catch (error) {
    const at = new Date(statOf(dir)?.mtimeMs ?? 0).toISOString();
    return [{ id, at, actor: "", root: "", path: "", why: "from a later Rutter", unreadable: messageOf(error) }];
  }
  const { success, output } = v.safeParse(EntrySchema, stored.output);
  return success ? [output] : [];
}

/** Newest first. */
export const undoEntries = (project: Project): UndoEntry[] =>
  namesIn(entryDir(project, ""))
    .flatMap((id) => entryAt(project, id))
    .sort((a, b) => b.at.localeCompare(a.at));

/** A rename changes a file's change time, so that is left out. */
const isSame = (a: Stats | undefined, b: Stats | undefined): boolean =>
  a?.ino === b?.ino && a?.size === b?.size && a?.mtimeMs === b?.mtimeMs;

/** Fails, unlike a rename, when another writer has put a file there. */
function placeIfFree(file: string, path: string): boolean {
  try {
    linkSync(file, path);
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    // A file system without hard links.
    copyFileSync(file, path, constants.COPYFILE_EXCL);
  }
  return true;
}

/** By a rename where it can, so that a program which still has the file open writes on into the kept one. */
function keep(file: string, kept: string): void {
  try {
    renameSync(file, kept);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    cpSync(file, kept, { verbatimSymlinks: true });
    rmSync(file);
  }
}

export interface Swap {
  /** False when another writer came between. */
  isDone: boolean;
  /** The entry that holds what was taken out. */
  id: string | undefined;
}

/** Puts a copy of `source`, or no file, in place of the file that `expected` describes. */
export function swap(
  project: Project,
  about: Omit<UndoEntry, "id" | "at">,
  expected: Stats | undefined,
  source: string | undefined,
): Swap {
  const path = `${about.root}/${about.path}`;
  if (!isSame(statOf(path), expected)) return { isDone: false, id: undefined };
  const id = crypto.randomUUID().slice(0, 8);
  const dir = entryDir(project, id);
  const [fresh, aside] = ["new", "old"].map((role) => `${dirname(path)}/.rutter-${id}.${role}`) as [string, string];
  writeAtomically(
    `${dir}/entry.json`,
    JSON.stringify({ format: FORMAT, id, at: new Date().toISOString(), ...about }),
    0o600,
  );
  try {
    if (source) {
      mkdirSync(dirname(path), { recursive: true });
      copyFileSync(source, fresh, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
      // Git knows only whether a file can be run.
      if (expected?.isFile()) chmodSync(fresh, (expected.mode & 0o7666) | ((statOf(source)?.mode ?? 0) & 0o111));
    }
    if (expected) renameSync(path, aside);
    const isAsJudged = isSame(statOf(aside), expected);
    if (!isAsJudged && placeIfFree(aside, path)) {
      rmSync(aside);
      return { isDone: false, id: undefined };
    }
    const isDone = isAsJudged && (!source || placeIfFree(fresh, path));
    if (expected) keep(aside, `${dir}/kept`);
    return { isDone, id: isDone || expected ? id : undefined };
  } catch (error) {
    if (statOf(aside) && placeIfFree(aside, path)) rmSync(aside);
    throw error;
  } finally {
    rmSync(fresh, { force: true });
    if (!keptFile(project, id) && !statOf(aside) && (expected || !statOf(path)))
      rmSync(dir, { recursive: true, force: true });
  }
}

export const noteCommand = (context: Context, id: string, command: string): void =>
  storeOf(context).setCommand(id, shownCommand(command));
