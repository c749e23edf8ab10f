import { lstatSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { Failure } from "../core/base/failure.ts";
import { readOwn, readText, writeAtomically } from "../core/base/files.ts";

/** Undefined stands for no file. */
export interface FileEdit {
  path: string;
  before: string | undefined;
  after: string | undefined;
  /** What changes, a line each, quoting none of the user's own settings. Empty for Rutter's own records. */
  changes: string[];
  mode?: number;
  /** A file in the state, which may be damaged. */
  isOwn?: boolean;
  /** How many folders above it to remove too, if deleting the file empties them. */
  ownsFolders?: number;
}

const SETTINGS_LIMIT = 128 * 1024 * 1024;

export const readExactly = (path: string): string | undefined =>
  readText(path, { limit: SETTINGS_LIMIT, keepBom: true });

function put({ path, mode, ownsFolders = 0 }: FileEdit, text: string | undefined): void {
  if (text !== undefined) {
    writeAtomically(path, text, mode);
    return;
  }
  rmSync(path, { force: true });
  let folder = dirname(path);
  for (
    let left = ownsFolders;
    left > 0 && lstatSync(folder).isDirectory() && readdirSync(folder).length === 0;
    left--
  ) {
    rmdirSync(folder);
    folder = dirname(folder);
  }
}

/** All of the edits, or none. */
export function applyEdits(edits: FileEdit[]): void {
  const applied: FileEdit[] = [];
  try {
    for (const edit of edits) {
      if ((edit.isOwn ? readOwn : readExactly)(edit.path) !== edit.before) {
        throw new Failure(
          "file_changed",
          `Another program changed ${edit.path} just now. Nothing was changed; try again.`,
        );
      }
      put(edit, edit.after);
      applied.unshift(edit);
    }
  } catch (error) {
    for (const edit of applied) put(edit, edit.before);
    throw error;
  }
}
