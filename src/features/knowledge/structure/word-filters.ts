// All that is stored for structure: for each version of a file, a Bloom filter of its words. It says which files are
// worth parsing for a name, and holds no text.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { sha256 } from "../../../core/base/digest.ts";
import { namesIn, writeAtomically } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";
import { ensureState } from "../../../core/project/state.ts";

export type Filter = Uint32Array;

/** About one file in a thousand then seems to hold a word that it does not. */
const BITS_PER_WORD = 16;
const PROBES = 6;
/** Changing how words are hashed needs a new one. */
const FORMAT = ".words1";
const SEED = 0x811c9dc5 | 0;

const IS_WORD = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));

/** Of the runs of ASCII letters, digits and underscores. A name with other characters is known by its runs. */
export function hashesIn(bytes: Uint8Array): Set<number> {
  const hashes = new Set<number>();
  let hash = SEED;
  for (let at = 0; at <= bytes.length; at++) {
    const byte = at < bytes.length ? (bytes[at] as number) : 0;
    if (IS_WORD[byte]) hash = Math.imul(hash ^ byte, 0x01000193);
    else if (hash !== SEED) {
      hashes.add(hash);
      hash = SEED;
    }
  }
  return hashes;
}

function bitOf(hash: number, probe: number, filter: Filter): number {
  const mixed = Math.imul(hash ^ (hash >>> 15), 0x2c1b3c6d + probe * 0x1b873592);
  return ((mixed ^ (mixed >>> 13)) >>> 1) % (filter.length * 32);
}

export function filterOf(bytes: Uint8Array): Filter {
  const hashes = hashesIn(bytes);
  const filter = new Uint32Array(1 + ((hashes.size * BITS_PER_WORD) >> 5));
  for (const hash of hashes) {
    for (let probe = 0; probe < PROBES; probe++) {
      const bit = bitOf(hash, probe, filter);
      filter[bit >> 5] = (filter[bit >> 5] as number) | (1 << bit);
    }
  }
  return filter;
}

export function mayHold(filter: Filter, hash: number): boolean {
  for (let probe = 0; probe < PROBES; probe++) {
    const bit = bitOf(hash, probe, filter);
    if (((filter[bit >> 5] as number) & (1 << bit)) === 0) return false;
  }
  return true;
}

const folderOf = ({ stateDir }: Project): string => join(stateDir, "structure");
const ownName = ({ root }: Project): string => sha256(root).slice(0, 16) + FORMAT;

/** This worktree's, or else another's, which shares most versions. */
function storedPath(project: Project): string | undefined {
  const names = namesIn(folderOf(project)).filter((name) => name.endsWith(FORMAT));
  const name = names.find((one) => one === ownName(project)) ?? names[0];
  return name && join(folderOf(project), name);
}

const HeadSchema = v.tuple([v.array(v.string()), v.array(v.number())]);

/** The file is a checksum, the length of a head that lists versions and sizes, that head, and the filters. */
export function loadFilters(project: Project): Map<string, Filter> {
  const filters = new Map<string, Filter>();
  try {
    const bytes = readFileSync(storedPath(project) ?? "");
    if (bytes.readUInt32LE(0) !== Bun.hash.crc32(bytes.subarray(4))) return filters;
    let at = 8 + bytes.readUInt32LE(4);
    const [versions, sizes] = v.parse(HeadSchema, JSON.parse(bytes.toString("latin1", 8, at)));
    for (const [index, version] of versions.entries()) {
      const filter = new Uint32Array(bytes.buffer, bytes.byteOffset + at, sizes[index]);
      filters.set(version, filter);
      at += filter.byteLength;
    }
  } catch {
    // What is missing is made again from the files.
  }
  return filters;
}

export function saveFilters(project: Project, filters: Map<string, Filter>): void {
  const all = [...filters.values()];
  const json = JSON.stringify([[...filters.keys()], all.map(({ length }) => length)]);
  const head = Buffer.from(json.padEnd(Math.ceil(json.length / 4) * 4));
  const parts = all.map(({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength));
  const bytes = Buffer.concat([Buffer.alloc(8), head, ...parts]);
  bytes.writeUInt32LE(head.length, 4);
  bytes.writeUInt32LE(Bun.hash.crc32(bytes.subarray(4)), 0);
  try {
    ensureState(project);
    writeAtomically(join(folderOf(project), ownName(project)), bytes, 0o600, false);
  } catch {
    // The state may be read-only, which only makes the next answer slower.
  }
}
