// A note's key is its file, from the worktree's root if it lies there, and its heading: `docs/notes.md#Testing`.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { readOwn } from "../../../../core/base/files.ts";
import { shortHash } from "../../../../core/base/short-hash.ts";
import { startOf } from "../../../../core/base/words.ts";
import { type Project, pathIn } from "../../../../core/project/project.ts";
import { isNoteFile } from "../../markdown-files.ts";
import type { Memory } from "../../record.ts";

const KEY_LIMIT = 256;
const PATH_LIMIT = 200;
const ERASED_FILE = "erased-notes";

export function fileKeyOf({ root }: Project, file: string): string {
  const path = (pathIn(root, file) ?? file).replaceAll("#", "%23");
  return path.length <= PATH_LIMIT ? path : `/${shortHash(path)}/${path.slice(-PATH_LIMIT).toWellFormed()}`;
}

export const fitted = (key: string): string =>
  key.length <= KEY_LIMIT ? key.trim() : `${startOf(key, KEY_LIMIT - 16)}${shortHash(key)}`;

export const isFromNote = ({ key }: Pick<Memory, "key">): boolean => isNoteFile(key?.split("#")[0] ?? "");

/** Keeps its id and a hash of its key, and nothing of its text, so that the next import does not bring it back. */
export function noteErased({ stateDir }: Project, { id, key }: Memory): void {
  if (key && isFromNote({ key }))
    appendFileSync(join(stateDir, ERASED_FILE), `${id} ${shortHash(key)}\n`, { mode: 0o600, flush: true });
}

export function erasedNotes({ stateDir }: Project): (key: string, formerId: string) => boolean {
  const marks = new Set(readOwn(join(stateDir, ERASED_FILE))?.split(/\s/));
  return (key, formerId) => marks.has(shortHash(key)) || marks.has(formerId);
}
