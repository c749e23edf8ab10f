import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { Failure, tooLarge } from "../base/failure.ts";
import { statOf } from "../shell/disk.ts";

export const TEXT_LIMIT = 32 * 1024 * 1024;
/** As git tells text from the rest. */
export const SNIFFED_BYTES = 8000;

export const isBinary = (bytes: Uint8Array): boolean => bytes.subarray(0, SNIFFED_BYTES).includes(0);

/** So that a rule gives the same answer however the file was saved. */
export const evenText = (text: string): string =>
  text
    .slice(Number(text.startsWith("\ufeff")))
    .replaceAll("\r\n", "\n")
    .replaceAll("\r", "\n");

export const textOf = (bytes: Uint8Array): string | undefined =>
  isBinary(bytes) ? undefined : evenText(new TextDecoder().decode(bytes));

/** A name that is not UTF-8 reaches this program spoilt, and opens nothing. */
export const isMisnamed = (path: string): boolean => path.includes("\ufffd");

/** Undefined for anything but a regular file of text. */
export function textAt(path: string): string | undefined {
  const stats = statOf(path);
  if (!stats && isMisnamed(path)) throw new Failure("bad_name", `The name of ${path} is not UTF-8. Rename it.`);
  if (!stats?.isFile()) return undefined;
  if (stats.size <= TEXT_LIMIT) return textOf(readFileSync(path));
  const file = openSync(path, "r");
  try {
    const start = new Uint8Array(SNIFFED_BYTES);
    readSync(file, start);
    if (isBinary(start)) return undefined;
    throw tooLarge(path, TEXT_LIMIT);
  } finally {
    closeSync(file);
  }
}
