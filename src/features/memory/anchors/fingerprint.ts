// Enough of a file to tell later whether it has changed in a way that matters, without keeping its text.
import { lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { homeDir } from "../../../core/base/user-dirs.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";

const SIZE_LIMIT = 2 * 1024 * 1024;
const SAMPLE_SIZE = 128;
/** The share of a file's word triples that must differ. */
const MATERIAL_FROM = 0.3;
/** A name on more lines than this is watched only for still being there. */
const KEY_LINES = 5;

export interface Fingerprint {
  digest: string;
  /** The smallest hashes of its word triples, in order: an even sample of them. */
  sample: number[];
  /** Hashes of the names that the memory mentions, and of the word pairs on their lines. */
  keys: number[];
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

/** Each line's words and operators. Layout, quotes and comments are what a formatter or a tidy-up changes. */
function linesOf(path: string, bytes: Uint8Array): string[][] {
  const isProse = /\.(?:md|mdx|rst|txt)$/i.test(path);
  return new TextDecoder()
    .decode(bytes)
    .split("\n")
    .filter((line) => isProse || !/^\s*(?:\/\/|\/\*|\*(?:\s|\/|$)|#(?:\s|$)|--\s)/.test(line))
    .map((line) => line.match(/[\w\u0080-\uffff]+|[<>!+*%&|-]+=?/g) ?? []);
}

function runsOf(words: string[], length: number): number[] {
  return Array.from({ length: Math.max(Math.min(1, words.length), words.length - length + 1) }, (_, at) =>
    hashOf(words.slice(at, at + length).join(" ")),
  );
}

/** Differs when something is added to the line. */
const endOf = (words: string[]): number => hashOf(`${words.slice(-2).join(" ")}\n`);

const sampleOf = (words: string[]): number[] => [
  ...Uint32Array.from(new Set(runsOf(words, 3)))
    .sort()
    .subarray(0, SAMPLE_SIZE),
];

/** Identifiers, and any word in backticks. */
function namesIn(text: string): Set<string> {
  const quoted = (text.match(/`[^`\n/]{1,200}`/g) ?? []).flatMap((span) => span.match(/[A-Za-z]\w{3,}/g) ?? []);
  return new Set([
    ...quoted,
    ...(text.match(/\w+/g) ?? []).filter((word) => /[a-z][A-Z]|[A-Za-z]_[A-Za-z]|^[A-Z]{4,}$/.test(word)),
  ]);
}

export function fingerprint(path: string, bytes: Uint8Array, memoryText: string): Fingerprint {
  const lines = linesOf(path, bytes);
  const names = namesIn(memoryText);
  const mentions = lines.flatMap((words) =>
    [...new Set(words)].filter((word) => names.has(word)).map((name) => ({ name, words })),
  );
  const keys = [...Map.groupBy(mentions, ({ name }) => name)].flatMap(([name, own]) => [
    hashOf(name),
    ...(own.length > KEY_LINES ? [] : own.flatMap(({ words }) => [...runsOf(words.slice(0, 40), 2), endOf(words)])),
  ]);
  return { digest: digestOf(bytes), sample: sampleOf(lines.flat()), keys: [...new Set(keys)].slice(0, 400) };
}

/** A file as it is now, to hold fingerprints against. */
export class Present {
  private readonly digest: string;
  private lines: string[][] | undefined;
  private sample: number[] | undefined;

  constructor(
    private readonly path: string,
    readonly bytes: Uint8Array,
  ) {
    this.digest = digestOf(bytes);
  }

  /** From 0 for the same words to 1 for none in common. */
  distanceFrom({ digest, sample }: Fingerprint): number {
    if (digest === this.digest) return 0;
    this.lines ??= linesOf(this.path, this.bytes);
    this.sample ??= sampleOf(this.lines.flat());
    const [mine, theirs] = [new Set(this.sample), new Set(sample)];
    const either = [...mine.union(theirs)].sort((a, b) => a - b).slice(0, SAMPLE_SIZE);
    return either.filter((hash) => !mine.has(hash) || !theirs.has(hash)).length / (either.length || 1);
  }

  /** Much of it has changed, or a line has that holds a name which the memory mentions. */
  differsFrom(then: Fingerprint): boolean {
    if (then.digest === this.digest) return false;
    if (this.distanceFrom(then) >= MATERIAL_FROM) return true;
    const lines = then.keys.length > 0 ? (this.lines ?? []) : [];
    const words = lines.flat();
    // A line may have been wrapped, and then its last two words can be on two lines.
    let count = 0;
    const ends = lines.map((line) => {
      count += line.length;
      return endOf(words.slice(Math.max(0, count - 2), count));
    });
    const held = new Set([...runsOf(words, 1), ...runsOf(words, 2), ...ends, ...lines.map(endOf)]);
    return then.keys.some((key) => !held.has(key));
  }
}
