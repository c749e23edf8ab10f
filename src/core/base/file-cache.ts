// Values that are worked out from files, kept for as long as those files stay as they are.

import { lstatSync } from "node:fs";
import { dirname } from "node:path";
import { settledSignature, statIfThere } from "./files.ts";

/** By path. Undefined for a file that cannot be looked at, or is so new that a second write could leave it the same. */
type Stamps = Map<string, string | undefined>;

interface Entry<Value> {
  value: Value;
  stamps: Stamps;
  /** While these hold, so do all the stamps. */
  fewer?: Stamps;
}

const ENTRIES_KEPT = 200;
const ABSENT = "";

/** Those of the value that is being made. */
let making: Stamps | undefined;

function stampOf(path: string): string | undefined {
  try {
    const stats = statIfThere(path);
    return stats ? settledSignature(stats) || undefined : ABSENT;
  } catch {
    return undefined;
  }
}

/** Call before reading a file or a folder's names. It costs nothing unless a cached value is being made. */
export function dependsOn(path: string): void {
  making?.getOrInsertComputed(path, stampOf);
}

function holds(stamps: Stamps): boolean {
  for (const [path, stamp] of stamps) if (stamp === undefined || stamp !== stampOf(path)) return false;
  return true;
}

/** A link counts, wherever it points. */
function nearestExisting(path: string): string {
  try {
    if (lstatSync(path, { throwIfNoEntry: false })) return path;
  } catch {
    // A file stands where a folder would.
  }
  return dirname(path) === path ? path : nearestExisting(dirname(path));
}

/** Most files that are looked for are not there, and none of them can appear unless its folder changes. */
function byFolder(stamps: Stamps): Stamps {
  const fewer: Stamps = new Map();
  for (const [path, stamp] of stamps) {
    if (stamp === ABSENT) fewer.getOrInsertComputed(nearestExisting(path), stampOf);
    else fewer.set(path, stamp);
  }
  return fewer;
}

function isCurrent(entry: Entry<unknown>): boolean {
  if (entry.fewer && holds(entry.fewer)) return true;
  // Taken first, so that a file which appears meanwhile is seen by one look or the other.
  const fewer = byFolder(entry.stamps);
  const isSame = holds(entry.stamps);
  entry.fewer = isSame ? fewer : undefined;
  return isSame;
}

function made<Value>(make: () => Value): Entry<Value> {
  const [outer, stamps] = [making, new Map()];
  making = stamps;
  try {
    return { stamps, value: make() };
  } finally {
    making = outer;
    passOn(stamps);
  }
}

/** A value that uses another depends on that one's files too. */
function passOn(stamps: Stamps): void {
  if (making) for (const [path, stamp] of stamps) making.getOrInsert(path, stamp);
}

/** `make` must not be asynchronous. */
export function fileCache<Value>(): (key: string, make: () => Value) => Value {
  const entries = new Map<string, Entry<Value>>();
  return (key, make) => {
    const known = entries.get(key);
    if (known && isCurrent(known)) {
      passOn(known.stamps);
      return known.value;
    }
    const entry = made(make);
    if (entries.size > ENTRIES_KEPT) entries.clear();
    entries.set(key, entry);
    return entry.value;
  };
}
