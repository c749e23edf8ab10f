// Enough of a file to tell later whether it has changed in a way that matters, without keeping its text.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { once } from "../../../core/base/once.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";
import { type Mentions, mentionsIn, stillStand } from "./mentions.ts";
import { Tokens } from "./tokens.ts";

const SIZE_LIMIT = 2 * 1024 * 1024;
const SAMPLE_SIZE = 128;
/** The share of a file's word triples that must differ. */
const MATERIAL_FROM = 0.3;

export interface Fingerprint {
  digest: string;
  /** The smallest hashes of its word triples, in order: an even sample of them. */
  sample: number[];
  /** From an earlier release: hashes of the names that the memory mentions, and of the word pairs on their lines. */
  keys: number[];
  mentions?: Mentions;
}

/** Undefined where there is no such file. Empty for one whose content is not followed: huge, secret or a link. */
export function anchoredBytes(root: string, path: string): Uint8Array | undefined {
  const whole = join(root, path);
  try {
    const stats = lstatSync(whole);
    return stats.isFile() && stats.size <= SIZE_LIMIT && !secretKind(whole, homeDir(), false)
      ? readFileSync(whole)
      : new Uint8Array();
  } catch {
    return undefined;
  }
}

export const digestOf = (bytes: Uint8Array): string => Bun.hash(bytes).toString(36);
const hashOf = (text: string): number => Bun.hash.xxHash32(text);

/** Comments are what a tidy-up changes. */
function linesOf(path: string, bytes: Uint8Array): string[] {
  const isProse = /\.(?:md|mdx|rst|txt)$/i.test(path);
  return new TextDecoder()
    .decode(bytes)
    .split(/\r\n?|\n/)
    .filter((line) => isProse || !/^\s*(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|$)|--\s)/.test(line));
}

/** Stored samples and keys are hashes of these, so the pattern must stay as it is. */
const wordsIn = (text: string): string[] => text.match(/[\w\u0080-\uffff]+|[<>!+*%&|-]+=?/g) ?? [];

function runsOf(words: string[], length: number): number[] {
  return Array.from({ length: Math.max(Math.min(1, words.length), words.length - length + 1) }, (_, at) =>
    hashOf(words.slice(at, at + length).join(" ")),
  );
}

/** Differs when something is added to the line. */
const endOf = (words: string[]): number => hashOf(`${words.slice(-2).join(" ")}\n`);

const sampleOf = (lines: string[]): number[] => [
  ...Uint32Array.from(new Set(runsOf(wordsIn(lines.join("\n")), 3)))
    .sort()
    .subarray(0, SAMPLE_SIZE),
];

/** Every key that these lines would satisfy. */
function keysOf(text: string[]): Set<number> {
  const lines = text.map(wordsIn);
  const words = lines.flat();
  // A line may have been wrapped, and then its last two words can be on two lines.
  let count = 0;
  const ends = lines.map((line) => {
    count += line.length;
    return endOf(words.slice(Math.max(0, count - 2), count));
  });
  return new Set([...runsOf(words, 1), ...runsOf(words, 2), ...ends, ...lines.map(endOf)]);
}

export function fingerprint(path: string, bytes: Uint8Array, memoryText: string): Fingerprint {
  const lines = linesOf(path, bytes);
  return { digest: digestOf(bytes), sample: sampleOf(lines), keys: [], mentions: mentionsIn(lines, memoryText) };
}

/** A file as it is now, to hold fingerprints against. */
export class Present {
  private readonly digest: string;
  private readonly lines = once(() => linesOf(this.path, this.bytes));
  private readonly sample = once(() => new Set(sampleOf(this.lines())));
  private readonly tokens = once(() => new Tokens(this.lines()));
  private readonly keys = once(() => keysOf(this.lines()));

  constructor(
    private readonly path: string,
    readonly bytes: Uint8Array,
  ) {
    this.digest = digestOf(bytes);
  }

  /** From 0 for the same words to 1 for none in common. */
  distanceFrom({ digest, sample }: Fingerprint): number {
    if (digest === this.digest) return 0;
    const [mine, theirs] = [this.sample(), new Set(sample)];
    const either = [...mine.union(theirs)].sort((a, b) => a - b).slice(0, SAMPLE_SIZE);
    return either.filter((hash) => !mine.has(hash) || !theirs.has(hash)).length / (either.length || 1);
  }

  /** Much of it has changed, or something has that the memory quotes or names. */
  differsFrom(then: Fingerprint): boolean {
    if (then.digest === this.digest) return false;
    if (this.distanceFrom(then) >= MATERIAL_FROM || then.keys.some((key) => !this.keys().has(key))) return true;
    return then.mentions !== undefined && !stillStand(then.mentions, this.tokens);
  }
}
