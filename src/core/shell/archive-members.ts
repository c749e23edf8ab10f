// The names in a tar or zip file, where that is small enough to read on a call's way.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { statOf } from "./disk.ts";

const BYTE_LIMIT = 16 * 1024 * 1024;
const ZIP_ENTRY = "PK\x01\x02";
const BLOCK = 512;

function zipMembers(bytes: Buffer): string[] {
  const names: string[] = [];
  for (let at = bytes.indexOf(ZIP_ENTRY); at >= 0; at = bytes.indexOf(ZIP_ENTRY, at + 46))
    names.push(bytes.toString("utf8", at + 46, at + 46 + bytes.readUInt16LE(at + 28)));
  return names;
}

function tarMembers(bytes: Buffer): string[] | undefined {
  const text = (from: number, length: number): string =>
    bytes.toString("utf8", from, from + length).split("\0")[0] ?? "";
  const names: string[] = [];
  for (let at = 0; bytes[at]; ) {
    const [size, kind] = [Number.parseInt(text(at + 124, 12), 8), text(at + 156, 1)];
    if (!(size >= 0) || !text(at + 257, 6).startsWith("ustar")) return undefined;
    // A long name stands in an entry of its own, before its file's.
    const body = kind === "L" || kind === "x" ? text(at + BLOCK, size) : "";
    const long = kind === "L" ? body : /^\d+ path=(.*)/m.exec(body)?.[1];
    names.push(long ?? [text(at + 345, 155), text(at, 100)].filter(Boolean).join("/"));
    at += BLOCK * (1 + Math.ceil(size / BLOCK));
  }
  return names;
}

/** Undefined for one that is absent, too large, damaged or of another format. */
export function membersOf(path: string): string[] | undefined {
  const stats = statOf(path);
  if (!stats?.isFile() || stats.size > BYTE_LIMIT) return undefined;
  try {
    const bytes = readFileSync(path);
    if (bytes.toString("latin1", 0, 2) === "PK") return zipMembers(bytes);
    return tarMembers(bytes[0] === 0x1f ? gunzipSync(bytes, { maxOutputLength: BYTE_LIMIT }) : bytes);
  } catch {
    return undefined;
  }
}
