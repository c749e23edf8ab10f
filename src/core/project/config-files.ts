// The config's two files, and what is worked out from them for as long as they stay as they are.

import { readText, settledSignature, statIfThere } from "../base/files.ts";
import { userConfigDir } from "../base/user-dirs.ts";
import type { Project } from "./project.ts";

export const PROJECT_CONFIG = ".rutter/config.toml";

export const configPaths = (root: string): [user: string, project: string] => [
  `${userConfigDir()}/config.toml`,
  `${root}/${PROJECT_CONFIG}`,
];

const ENTRIES_KEPT = 200;

/** Undefined for a file so new that a second write could leave it the same. */
function stampOf(path: string): string | undefined {
  const stats = statIfThere(path);
  return stats ? settledSignature(stats) || undefined : "";
}

/** Remembers values that come from files. `make` names each file before it reads it. */
export function fileCache<Value>(): (key: string, make: (reads: (path: string) => void) => Value) => Value {
  const entries = new Map<string, { stamps: [string, string | undefined][]; value: Value }>();
  return (key, make) => {
    const known = entries.get(key);
    if (known?.stamps.every(([path, stamp]) => stamp !== undefined && stamp === stampOf(path))) return known.value;
    const stamps: [string, string | undefined][] = [];
    const value = make((path) => void stamps.push([path, stampOf(path)]));
    if (entries.size > ENTRIES_KEPT) entries.clear();
    entries.set(key, { stamps, value });
    return value;
  };
}

const parsed = fileCache<Record<string, unknown>[]>();

/** A section of both files as it is written, for a hook's first look. It is neither checked nor held against trust. */
export function uncheckedSection({ root }: Project, name: string): Record<string, unknown> {
  const files = parsed(root, (reads) =>
    configPaths(root).map((path) => {
      try {
        reads(path);
        return Bun.TOML.parse(readText(path) ?? "") as Record<string, unknown>;
      } catch {
        return {};
      }
    }),
  );
  return Object.assign({}, ...files.map((tables) => tables[name]));
}
