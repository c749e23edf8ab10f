// Finds what is left of a text in the bytes of a file.

import type { Database } from "bun:sqlite";
import { closeSync, openSync, readSync } from "node:fs";
import { fileIdentity } from "../base/files.ts";
import { sizeOf } from "../base/stat.ts";
import { scalar } from "./database.ts";
import { textColumnsOf } from "./tables.ts";

/** Anything shorter would be found in what has nothing to do with the text. */
export const TELLING_LENGTH = 16;
const PIECES_OF_A_TEXT = 200;
const CHUNK_BYTES = 4 * 1024 * 1024;
/** Writing this much afresh holds other writers for a few tenths of a second. */
const QUICKLY_REWRITTEN = 32 * 1024 * 1024;

/** The runs of a text that stand as they are however a shell or JSON has quoted it. Sentences tell best. */
export function piecesOf(text: string): string[] {
  const pieces = text.split(/[\p{Cc}"'`$\\]/u).map((piece) => piece.trim());
  const telling = pieces.filter((piece) => piece.length >= TELLING_LENGTH);
  const kinds = [
    telling.filter((piece) => piece.includes(" ")),
    telling,
    pieces.filter((piece) => piece.length >= TELLING_LENGTH / 2),
  ];
  return kinds.find((kind) => kind.length > 0)?.slice(0, PIECES_OF_A_TEXT) ?? [];
}

/** In either letter case, since an index keeps words in small letters. Each piece is given once. */
function* piecesIn(file: number, pieces: string[], decode = (bytes: Buffer) => bytes): Generator<string> {
  const folded = (bytes: Buffer): string => bytes.toString("latin1").toLowerCase();
  const formsOf = (piece: string): string[] =>
    [Buffer.from(piece), Buffer.from(piece, "utf16le").subarray(0, -1)].map(folded);
  const sought = new Map(pieces.map((piece) => [piece, formsOf(piece)]));
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES + 4 * Math.max(0, ...pieces.map(({ length }) => length)));
  for (let at = 0; sought.size > 0; at += CHUNK_BYTES) {
    const text = folded(decode(chunk.subarray(0, readSync(file, chunk, 0, chunk.length, at))));
    for (const [piece, forms] of sought)
      if (forms.some((form) => text.includes(form)) && sought.delete(piece)) yield piece;
    if (text.length < chunk.length) return;
  }
}

/** Another row may say the same. */
const isStored = (db: Database, piece: string): boolean =>
  textColumnsOf(db).some(([table, column]) =>
    scalar(db, `SELECT 1 FROM "${table}" WHERE instr(lower("${column}"), lower(?))`, piece),
  );

/** Never for a database that this process has open: closing any descriptor of a file drops the process's locks on it. */
export function fileHolds(path: string, pieces: string[], decode?: (bytes: Buffer) => Buffer): boolean {
  if (sizeOf(path) === 0) return false;
  const file = openSync(path, "r");
  try {
    return !piecesIn(file, pieces, decode).next().done;
  } finally {
    closeSync(file);
  }
}

const neverClosed = new Map<string | undefined, number>();

/**
 * Removes deleted bytes from a database's files. Most were zeroed as they were deleted, so a large one is written afresh
 * only if some are found, or if there are no pieces to look for. False while a reader holds its log.
 */
export function scrub(db: Database, pieces: string[]): boolean {
  const path = db.filename;
  const emptyLog = (): boolean => scalar(db, "PRAGMA wal_checkpoint(TRUNCATE)") === 0;
  if (sizeOf(path) > QUICKLY_REWRITTEN && pieces.length > 0) {
    if (!emptyLog()) return false;
    const file = neverClosed.getOrInsertComputed(fileIdentity(path), () => openSync(path, "r"));
    if (piecesIn(file, pieces).every((piece) => isStored(db, piece))) return true;
  }
  db.run("VACUUM");
  return emptyLog();
}
