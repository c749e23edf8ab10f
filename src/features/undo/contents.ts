// The bytes of kept files, each stored once under its SHA-256. A link's bytes are its target.
//
// They are stored with every bit inverted. Otherwise `grep -r` in the project would print old versions and secrets, and
// `grep -rl … | xargs sed -i` would rewrite them.

import type { Stats } from "node:fs";
import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { blobId } from "../../core/project/blob.ts";
import type { Project } from "../../core/project/project.ts";
import { MEGABYTE } from "./limits.ts";

export const CONTENTS_FOLDER = "checkpoints";

export const contentsDir = ({ stateDir }: Project): string => `${stateDir}/${CONTENTS_FOLDER}`;

export const contentPath = (project: Project, content: string): string => `${contentsDir(project)}/${content}`;

export const hasContent = (project: Project, content: string): boolean => existsSync(contentPath(project, content));

const PIECE_BYTES = MEGABYTE;

/** In place. */
export function invert(bytes: Buffer): Buffer {
  const count = bytes.byteOffset % 4 === 0 ? bytes.length >> 2 : 0;
  const words = new Int32Array(bytes.buffer, count && bytes.byteOffset, count);
  for (let at = 0; at < count; at++) words[at] = ~(words[at] as number);
  for (let at = 4 * count; at < bytes.length; at++) bytes[at] = ~(bytes[at] as number);
  return bytes;
}

/** Each is good until the next. Between them the service answers others. */
async function* piecesOf(file: string, { size, isLink }: { size: number; isLink?: boolean }): AsyncGenerator<Buffer> {
  if (isLink) return yield readlinkSync(file, "buffer");
  const [handle, piece] = [openSync(file, "r"), Buffer.allocUnsafe(Math.min(size + 1, PIECE_BYTES))];
  try {
    // A file that grows meanwhile is read only so far, lest this never end.
    for (let done = 0, read = readSync(handle, piece); read > 0 && done <= size; read = readSync(handle, piece)) {
      yield piece.subarray(0, read);
      done += read;
      if (read === PIECE_BYTES) await new Promise(setImmediate);
    }
  } finally {
    closeSync(handle);
  }
}

const piecesOfFile = (file: string, stats: Stats): AsyncGenerator<Buffer> =>
  piecesOf(file, { size: stats.size, isLink: stats.isSymbolicLink() });

async function* piecesOfContent(project: Project, content: string): AsyncGenerator<Buffer> {
  const path = contentPath(project, content);
  for await (const piece of piecesOf(path, Bun.file(path))) yield invert(piece);
}

async function digestOfPieces(pieces: AsyncGenerator<Buffer>, then?: (piece: Buffer) => void): Promise<string> {
  const hasher = new Bun.CryptoHasher("sha256");
  for await (const piece of pieces) {
    hasher.update(piece);
    then?.(piece);
  }
  return hasher.digest("hex");
}

async function written(
  path: string,
  pieces: AsyncGenerator<Buffer>,
  encode = (piece: Buffer) => piece,
): Promise<string> {
  const handle = openSync(path, "wx", 0o600);
  try {
    return await digestOfPieces(pieces, (piece) => writeFileSync(handle, encode(piece)));
  } finally {
    closeSync(handle);
  }
}

export const digestOf = (file: string, stats: Stats): Promise<string> => digestOfPieces(piecesOfFile(file, stats));

/** A large copy must leave room for the person's own work. */
export function hasRoomFor(project: Project, { size }: Stats): boolean {
  if (size <= PIECE_BYTES) return true;
  const { bavail, bsize } = statfsSync(project.stateDir);
  return bavail * bsize > 3 * size;
}

/** Gives the digest of what was stored, which is right even if the file is written meanwhile. */
export async function storeContent(project: Project, file: string, stats: Stats): Promise<string> {
  if (!existsSync(contentsDir(project))) mkdirSync(contentsDir(project), { recursive: true, mode: 0o700 });
  const unfinished = contentPath(project, `${Math.random().toString(36).slice(2)}.tmp`);
  try {
    const content = await written(unfinished, piecesOfFile(file, stats), invert);
    renameSync(unfinished, contentPath(project, content));
    return content;
  } catch (error) {
    rmSync(unfinished, { force: true });
    throw error;
  }
}

/** Its first bytes, or all of them. */
export function startOfFile(file: string, length: number): Buffer {
  const [handle, bytes] = [openSync(file, "r"), Buffer.allocUnsafe(length)];
  try {
    return bytes.subarray(0, readSync(handle, bytes));
  } finally {
    closeSync(handle);
  }
}

/** For a small one. */
export const readContent = (project: Project, content: string): Buffer =>
  invert(readFileSync(contentPath(project, content)));

/** The ids that git may have given it: as it is, and for a small one also with its line ends converted. */
export async function blobIdsOf(project: Project, content: string, algorithm: "sha1" | "sha256"): Promise<string[]> {
  const { size } = Bun.file(contentPath(project, content));
  if (size <= PIECE_BYTES) {
    const bytes = readContent(project, content);
    const withLf = Buffer.from(bytes.toString("latin1").replaceAll("\r\n", "\n"), "latin1");
    return [bytes, withLf].map((form) => blobId(form, algorithm));
  }
  const hasher = new Bun.CryptoHasher(algorithm).update(`blob ${size}\0`);
  for await (const piece of piecesOfContent(project, content)) hasher.update(piece);
  return [hasher.digest("hex")];
}

export const isSound = async (project: Project, content: string): Promise<boolean> =>
  (await digestOfPieces(piecesOfContent(project, content))) === content;

/** To a new file. */
export const copyContent = (project: Project, content: string, path: string): Promise<unknown> =>
  written(path, piecesOfContent(project, content));
