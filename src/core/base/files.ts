import {
  appendFileSync,
  chmodSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { sha256OfFile } from "./digest.ts";
import { codeOf, Failure, tooLarge } from "./failure.ts";
import { realPath } from "./real-path.ts";

const TEXT_FILE_LIMIT = 1024 * 1024;
const OWN_FILE_LIMIT = 256 * 1024 * 1024;

/** Undefined when there is no such file. A pipe or a device, which need never end, is not opened. */
export function readBytes(path: string, limit = TEXT_FILE_LIMIT): Buffer | undefined {
  const stats = statIfThere(path);
  if (!stats) return undefined;
  if (!stats.isFile()) throw new Failure("not_a_file", `${path} is not a regular file.`);
  if (stats.size > limit) throw tooLarge(path, limit);
  return readFileSync(path);
}

/** The file's text without a byte order mark, or undefined when there is no such file. */
export function readText(path: string, { limit = TEXT_FILE_LIMIT, keepBom = false } = {}): string | undefined {
  const bytes = readBytes(path, limit);
  return bytes && decodeText(bytes, path, keepBom);
}

/** For Rutter's own files, which no person can be asked to save again. Damage reads as text that means nothing. */
export const readOwn = (path: string): string | undefined =>
  statIfThere(path)?.isFile() ? readBytes(path, OWN_FILE_LIMIT)?.toString() : undefined;

export function decodeText(bytes: Uint8Array, source: string, keepBom = false): string {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: keepBom }).decode(bytes);
  } catch {
    throw new Failure("not_utf8", `${source} is not UTF-8 text. Save it as UTF-8.`);
  }
}

export function statIfThere(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (codeOf(error) === "ENOTDIR") return undefined;
    throw error;
  }
}

export const digestAt = (path: string): string | undefined =>
  statIfThere(path)?.isFile() ? sha256OfFile(path) : undefined;

/** None where there is no such folder. */
export const namesIn = (folder: string): string[] => (statIfThere(folder)?.isDirectory() ? readdirSync(folder) : []);

/** Differs once the path names another file or none. Birth time tells apart files that reuse an inode. */
export function fileIdentity(path: string): string | undefined {
  const stats = statIfThere(path);
  return stats && `${stats.dev}:${stats.ino}:${stats.birthtimeMs}`;
}

/** No write can leave a file's change time as it was, so an equal signature means equal content. */
export const signatureOf = ({ size, ino, mtimeMs, ctimeMs }: Stats): string => `${size} ${ino} ${mtimeMs} ${ctimeMs}`;

/** The signature to store. It is empty for a file so new that a second write could fall in the same clock tick. */
export function settledSignature(stats: Stats): string {
  return Math.abs(Date.now() - stats.ctimeMs) < (stats.ctimeMs % 1000 === 0 ? 2500 : 25) ? "" : signatureOf(stats);
}

/** Readers see the old file or the new one, never a part. A file keeps its permissions, and a link its target. */
export function writeAtomically(named: string, data: string | Uint8Array, mode = 0o644, flush = true): void {
  const existing = statIfThere(named);
  const path = existing ? realPath(named) : named;
  mkdirSync(dirname(path), { recursive: true });
  // Not the process id, which another container gives out too.
  const unfinished = `${path}.${Math.random().toString(36).slice(2)}.tmp`;
  try {
    writeFileSync(unfinished, data, { mode: existing ? 0o600 : mode, flush });
    if (existing) chmodSync(unfinished, existing.mode);
    renameSync(unfinished, path);
  } finally {
    rmSync(unfinished, { force: true });
  }
}

/** Past the limit the file becomes `PATH.1`, in place of the one before, so the two stay within twice the limit. */
export function appendBounded(path: string, line: string, limit: number): void {
  if ((statIfThere(path)?.size ?? 0) > limit) renameSync(path, `${path}.1`);
  appendFileSync(path, line, { mode: 0o600 });
}

/** What `appendBounded` has kept of a file of JSON lines, newest first. A line that a full disk cut short is passed over. */
export function boundedLines(path: string): unknown[] {
  const lines = [`${path}.1`, path].flatMap((file) => readOwn(file)?.split("\n") ?? []);
  return lines.flatMap((line) => Bun.JSONL.parseChunk(line).values).reverse();
}
