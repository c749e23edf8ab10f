// What the readers of transcripts share: a file of JSON lines, read a piece at a time.

import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { statIfThere } from "../core/base/files.ts";
import type { Transcript } from "../core/call/transcript.ts";
import { entriesIn } from "../core/shell/disk.ts";
import { type Fields, textIn } from "./payload.ts";

export type TranscriptFile = Pick<Transcript, "file" | "bytes" | "modifiedAt">;

const FIRST_READ = 32 * 1024;
const USUAL_READ = 1024 * 1024;
/** A longer record is an image or a dump. */
export const LONGEST_RECORD = 32 * 1024 * 1024;
/** A result may follow the point from which a file is read again, and its call lie this far before it. */
const LOOK_BACK = 1024 * 1024;
const MOST_OPEN_CALLS = 200;

/** Undefined for what is no plain file or may not be looked at. */
export function transcriptFile(file: string): TranscriptFile | undefined {
  try {
    const stats = statIfThere(file);
    return stats?.isFile() ? { file, bytes: stats.size, modifiedAt: stats.mtimeMs } : undefined;
  } catch {
    return undefined;
  }
}

export function filesUnder(folder: string, name: RegExp): string[] {
  return entriesIn(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory() ? filesUnder(path, name) : name.test(entry.name) ? path : [];
  });
}

function openIfThere(file: string): number | undefined {
  try {
    return openSync(file, "r");
  } catch {
    return undefined;
  }
}

/** Each line holds only until the next is asked for. `isNew` is false for those that a file of `fromByte` held whole. */
export function* linesOf({ file, bytes }: TranscriptFile, fromByte = 0): Generator<{ line: Buffer; isNew: boolean }> {
  const descriptor = fromByte < bytes ? openIfThere(file) : undefined;
  if (descriptor === undefined) return;
  try {
    let buffer = Buffer.allocUnsafe(FIRST_READ);
    let [offset, held] = [Math.max(0, fromByte - LOOK_BACK), 0];
    for (;;) {
      const read = readSync(descriptor, buffer, held, Math.min(buffer.length, bytes - offset) - held, offset + held);
      const filled = buffer.subarray(0, held + read);
      let start = 0;
      for (let end = filled.indexOf(10, held); end >= 0; end = filled.indexOf(10, start)) {
        yield { line: filled.subarray(start, end), isNew: offset + end > fromByte };
        start = end + 1;
      }
      if (!read) return yield { line: filled.subarray(start), isNew: true };
      // The rest of a line that is too long then reads as a broken one.
      if (filled.length - start >= LONGEST_RECORD) start = filled.length;
      [offset, held] = [offset + start, filled.length - start];
      if (buffer.length < USUAL_READ || held === buffer.length) buffer = Buffer.allocUnsafe(buffer.length * 2);
      filled.copy(buffer, 0, start);
    }
  } finally {
    closeSync(descriptor);
  }
}

/** Empty for what is not JSON. */
export function recordIn(json: Buffer | string): Fields {
  try {
    return Object(JSON.parse(json.toString()));
  } catch {
    return {};
  }
}

export const objectIn = (value: unknown): Fields => (typeof value === "object" && value ? (value as Fields) : {});

export const listIn = (value: unknown): Fields[] => (Array.isArray(value) ? value.map(objectIn) : []);

/** Of a string, or of a list of parts. */
export const wordsIn = (content: unknown): string =>
  textIn(content) ||
  listIn(content)
    .flatMap(({ text }) => textIn(text) || [])
    .join("\n");

export const timeIn = ({ timestamp }: Fields, otherwise: number): number => Date.parse(textIn(timestamp)) || otherwise;

/** Calls that wait for their results. One that never gets any is forgotten in time. */
export class OpenCalls<Call> extends Map<string, Call> {
  override set(id: string, call: Call): this {
    if (this.size >= MOST_OPEN_CALLS) this.delete(this.keys().next().value as string);
    return super.set(id, call);
  }

  take(id: string): Call | undefined {
    const call = this.get(id);
    this.delete(id);
    return call;
  }
}
