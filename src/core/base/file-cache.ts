// Values that are worked out from files, kept for as long as those files stay as they are.

import { settledSignature, statIfThere } from "./files.ts";

/** By path. Undefined for a file that cannot be looked at, or is so new that a second write could leave it the same. */
type Stamps = Map<string, string | undefined>;

const ENTRIES_KEPT = 200;

/** Those of the value that is being made. */
let making: Stamps | undefined;

function stampOf(path: string): string | undefined {
  try {
    const stats = statIfThere(path);
    return stats ? settledSignature(stats) || undefined : "";
  } catch {
    return undefined;
  }
}

/** Call before reading a file or a folder's names. It costs nothing unless a cached value is being made. */
export function dependsOn(path: string): void {
  making?.getOrInsertComputed(path, stampOf);
}

const holds = (stamps: Stamps): boolean =>
  stamps.entries().every(([path, stamp]) => stamp !== undefined && stamp === stampOf(path));

function made<Value>(make: () => Value): { stamps: Stamps; value: Value } {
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
  const entries = new Map<string, { stamps: Stamps; value: Value }>();
  return (key, make) => {
    const known = entries.get(key);
    if (known && holds(known.stamps)) {
      passOn(known.stamps);
      return known.value;
    }
    const entry = made(make);
    if (entries.size > ENTRIES_KEPT) entries.clear();
    entries.set(key, entry);
    return entry.value;
  };
}
