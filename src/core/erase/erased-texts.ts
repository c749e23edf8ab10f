// What has been erased, as digests, so that it is known when it comes in again from a transcript or a commit.

import { appendFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { sha256 } from "../base/digest.ts";
import { readOwn } from "../base/files.ts";
import { sizeOf } from "../base/stat.ts";
import type { Project } from "../project/project.ts";
import { ERASED } from "../store/phrases.ts";

export const ERASED_FILE = "erased.jsonl";

const LONGEST_START = 16;
/** So few bits say where a digest is worth taking, and next to nothing about the text. */
const HINT_BITS = 16;
const MULTIPLIER = 0x01000193;

const TraceSchema = v.object({
  length: v.pipe(v.number(), v.integer(), v.minValue(1)),
  hint: v.number(),
  salt: v.string(),
  digest: v.string(),
});
type Trace = v.InferOutput<typeof TraceSchema>;

/** Only A to Z, since other letters may change their length. */
const folded = (text: string): string => text.replace(/[A-Z]+/g, (capitals) => capitals.toLowerCase());
const hintOf = (hash: number): number => Math.imul(hash, 0x9e3779b1) >>> (32 - HINT_BITS);
const digestOf = (salt: string, text: string): string => sha256(salt + text).slice(0, 24);
const startLength = (length: number): number => Math.min(length, LONGEST_START);

function traceOf(text: string): Trace {
  let hash = 0;
  for (let at = 0; at < startLength(text.length); at++) hash = (Math.imul(hash, MULTIPLIER) + text.charCodeAt(at)) | 0;
  const salt = crypto.randomUUID().slice(0, 8);
  return { length: text.length, hint: hintOf(hash), salt, digest: digestOf(salt, text) };
}

export function noteErased({ stateDir }: Project, texts: string[]): void {
  const lines = [...new Set(texts.filter(Boolean).map(folded))].map((text) => `\n${JSON.stringify(traceOf(text))}`);
  if (lines.length > 0) appendFileSync(join(stateDir, ERASED_FILE), lines.join(""), { mode: 0o600, flush: true });
}

/** Grows with every erase. */
export const erasedSoFar = ({ stateDir }: Project): number => sizeOf(join(stateDir, ERASED_FILE));

export class ErasedTexts {
  /** By the length of the start that a hint is of, and then by the hint. */
  private readonly traces = new Map<number, Map<number, Trace[]>>();

  constructor({ stateDir }: Pick<Project, "stateDir">) {
    for (const line of readOwn(join(stateDir, ERASED_FILE))?.split("\n") ?? []) {
      const [trace] = Bun.JSONL.parseChunk(line).values;
      if (v.is(TraceSchema, trace))
        this.traces.getOrInsert(startLength(trace.length), new Map()).getOrInsert(trace.hint, []).push(trace);
    }
  }

  /** With `[erased]` in the place of each, in whatever letter case it stands. */
  without(text: string): string {
    if (this.traces.size === 0) return text;
    let [result, from] = ["", 0];
    for (const [start, end] of this.spansIn(folded(text)).sort((a, b) => a[0] - b[0])) {
      if (start >= from) result += text.slice(from, start) + ERASED;
      from = Math.max(from, end);
    }
    return result + text.slice(from);
  }

  private spansIn(text: string): [start: number, end: number][] {
    const spans: [number, number][] = [];
    for (const [width, byHint] of this.traces) {
      let leaving = 1;
      for (let at = 0; at < width; at++) leaving = Math.imul(leaving, MULTIPLIER);
      for (let at = 0, hash = 0; at < text.length; at++) {
        const start = at - width + 1;
        hash = (Math.imul(hash, MULTIPLIER) + text.charCodeAt(at)) | 0;
        if (start > 0) hash = (hash - Math.imul(leaving, text.charCodeAt(start - 1))) | 0;
        const traces = start >= 0 && byHint.get(hintOf(hash));
        if (!traces) continue;
        for (const { length, salt, digest } of traces)
          if (digestOf(salt, text.slice(start, start + length)) === digest) spans.push([start, start + length]);
      }
    }
    return spans;
  }
}
