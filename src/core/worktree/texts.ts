import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { Failure, tooLarge } from "../base/failure.ts";
import { statOf } from "../shell/disk.ts";
import { decodeAny, isBinary, SNIFFED_BYTES } from "./encodings.ts";

export const TEXT_LIMIT = 32 * 1024 * 1024;

/** So that a rule gives the same answer however the file was saved. */
export const evenText = (text: string): string =>
  text
    .slice(Number(text.startsWith("\ufeff")))
    .replaceAll("\r\n", "\n")
    .replaceAll("\r", "\n");

export function textOf(bytes: Uint8Array): string | undefined {
  const text = decodeAny(bytes);
  return text && evenText(text);
}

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
