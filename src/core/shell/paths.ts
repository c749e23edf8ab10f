import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { escapeRoutes, fitsGlob, literalGlob, ROUTE_NAMES } from "../base/globs.ts";
import { DOWNLOADED, type Surroundings, UNKNOWN } from "./effects.ts";

export const isUnresolved = (path: string): boolean => path.startsWith(UNKNOWN);

export function isWithin(path: string, folder: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? "/" : `${folder}/`);
}

export function absolute(path: string, cwd: string): string {
  if (isUnresolved(path)) return path;
  return isUnresolved(cwd) && !path.startsWith("/") ? `${UNKNOWN}/${path}` : resolve(cwd, path);
}

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

export const endingOf = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

const looksWild = (path: string): boolean =>
  path.includes("*") ||
  path.includes("?") ||
  path.includes(UNKNOWN) ||
  (path.includes("[") && path.replace(ROUTE_NAMES, "").includes("["));

/** With each unknown stretch as a star. */
export const withStars = (path: string): string => path.replaceAll(DOWNLOADED, UNKNOWN).replace(/\*?\0+/g, "*");

export const hasWildcard = (path: string): boolean => looksWild(path) && fixedPart(path) !== path;

export function asGlob(path: string): string {
  const fixed = path.startsWith("/") ? fixedPart(path) : "";
  return literalGlob(fixed) + escapeRoutes(withStars(path.slice(fixed.length)));
}

/** The deepest folder that holds whatever the path may match, or the path itself when it is exact. */
export function fixedPart(path: string): string {
  if (!looksWild(path)) return path;
  const segments = path.split("/");
  // A folder that is really called `app [2024]` is no pattern. A file called `*` does not stop a star from being one.
  const isRealName = (name: string, at: number): boolean =>
    path.startsWith("/") &&
    !name.includes(UNKNOWN) &&
    !/^[*?.]+$|^\*/.test(name) &&
    existsSync(segments.slice(0, at + 1).join("/"));
  const first = segments.findIndex((name, at) => looksWild(name) && !isRealName(name, at));
  return first < 0 ? path : segments.slice(0, first).join("/") || "/";
}

/** Where `mktemp` puts things on macOS, whatever `$TMPDIR` the hook has. */
const MAC_TEMP = /^(?:\/private)?\/var\/folders\/[^/]+\/[^/]+\/T(?=\/|$)/;

/** The project's own files are never scratch, even when the project lies in a temp folder; nor are a home's. */
export function isScratch(path: string, { scratchDirs, root, home }: Surroundings): boolean {
  const fixed = fixedPart(path);
  const holder = scratchDirs.findLast((dir) => isWithin(fixed, dir)) ?? MAC_TEMP.exec(fixed)?.[0];
  if (holder === undefined || isUnresolved(path) || path === holder || path === `${holder}/*`) return false;
  for (const kept of [root, home]) {
    if (!isWithin(kept, holder)) continue;
    const asDeep = kept.split("/").slice(0, path.split("/").length).join("/");
    if (
      isWithin(fixed, kept) ||
      (fixed === path ? asDeep === path : !path.includes("**") && fitsGlob(asDeep, asGlob(path)))
    )
      return false;
  }
  return true;
}

/** Not a file at all: a terminal, a pipe, a null device or a kernel setting. */
export const isDevice = (path: string): boolean =>
  (path.startsWith("/dev/") && !path.startsWith("/dev/shm/")) || path.startsWith("/proc/") || path.startsWith("/sys/");
