// Every pattern of paths is expanded and matched here: `*`, `**`, `?`, `[a-z]` and `{a,b}`.
import { homeDir } from "./user-dirs.ts";

/** Where a pattern without a slash holds: at the root alone, or at any depth as in .gitignore. */
export type Anchoring = "root" | "any-depth";

/** Globs as `globsOf` gives them. With no `on`, every path is in scope. */
export interface Scope {
  on: string[];
  ignore: string[];
}

/** Such as `[id]` or `[...slug]`, which in web frameworks is a file's name and no class of letters. */
export const ROUTE_NAMES = /\[{1,2}(?:\.\.\.)?[A-Za-z_]{2}\w{0,60}\]{1,2}/g;

export const escapeBrackets = (text: string): string => text.replace(/[[\]]/g, "\\$&");

/** The glob that only this path fits. */
export const literalGlob = (path: string): string => path.replace(/[*?[\]{}\\!]/g, "\\$&");

export const escapeRoutes = (pattern: string): string => pattern.replace(ROUTE_NAMES, escapeBrackets);

/** A pattern as a glob from the root. */
export const anchored = (pattern: string, anchoring: Anchoring): string =>
  anchoring === "root" || pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`;

/** A folder stands for all in it. */
export const withContents = (glob: string): string[] => (glob.endsWith("**") ? [glob] : [glob, `${glob}/**`]);

/** Reads patterns as .gitignore does. */
export function globsOf(patterns: string[]): string[] {
  return patterns.flatMap((given) => {
    const pattern = given.replace(/^~(?=\/)/, homeDir).replace(/\/+$/, "");
    if (pattern === "." || pattern === "/." || pattern === "") return "**";
    return withContents(anchored(escapeRoutes(pattern), "any-depth"));
  });
}

export function scopeOf({ on, ignore }: Scope): Scope {
  const isLeftOut = (pattern: string): boolean => pattern.startsWith("!");
  return {
    on: globsOf(on.filter((pattern) => !isLeftOut(pattern))),
    ignore: globsOf([...ignore, ...on.filter(isLeftOut).map((pattern) => pattern.slice(1))]),
  };
}

/** A service meets new globs in commands for as long as it runs. */
const CACHE_LIMIT = 4096;
const compiled = new Map<string, Bun.Glob>();

export function fitsGlob(text: string, glob: string): boolean {
  let found = compiled.get(glob);
  if (!found) {
    if (compiled.size >= CACHE_LIMIT) compiled.clear();
    found = new Bun.Glob(glob);
    compiled.set(glob, found);
  }
  return found.match(text);
}

export const fits = (text: string, globs: string[]): boolean => globs.some((glob) => fitsGlob(text, glob));

export const covers = ({ on, ignore }: Scope, path: string): boolean =>
  (on.length === 0 || fits(path, on)) && !fits(path, ignore);

/** Most globs are files and folders, which a hundred thousand paths are quicker to compare with than to match. */
function anyOf(globs: string[]): (path: string) => boolean {
  const { plain = [], wild = [] } = Object.groupBy(globs, (glob) =>
    /[*?[{\\!]/.test(glob.replace(/\/\*\*$/, "")) ? "wild" : "plain",
  );
  const exact = new Set(plain);
  const folders = plain.filter((glob) => glob.endsWith("/**")).map((glob) => glob.slice(0, -2));
  return (path) => exact.has(path) || folders.some((folder) => path.startsWith(folder)) || fits(path, wild);
}

/** `covers`, for many paths. */
export function matcherOf({ on, ignore }: Scope): (path: string) => boolean {
  const [isOn, isIgnored] = [anyOf(on), anyOf(ignore)];
  return (path) => (on.length === 0 || isOn(path)) && !isIgnored(path);
}

/**
 * For patterns in order, as the lines of a .gitignore are: the last that fits decides, a `!` takes a path back unless
 * its folder is listed, and a slash at the end is for folders alone. A folder's path ends with a slash too.
 */
export function listMatcherOf(patterns: string[]): (path: string) => boolean {
  const lines = patterns.map((pattern) => ({
    takesBack: pattern.startsWith("!"),
    needsFolder: pattern.endsWith("/"),
    glob: anchored(pattern.replace(/^!|\/$/g, ""), "any-depth"),
  }));
  const isListed = (path: string, isFolder: boolean): boolean =>
    lines.findLast(({ needsFolder, glob }) => (isFolder || !needsFolder) && fitsGlob(path, glob))?.takesBack === false;
  return (path) => {
    for (let end = path.indexOf("/"); end >= 0; end = path.indexOf("/", end + 1))
      if (isListed(path.slice(0, end), true)) return true;
    return !path.endsWith("/") && isListed(path, false);
  };
}
