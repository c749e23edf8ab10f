import { homeDir } from "../base/user-dirs.ts";
import { asGlob } from "../shell/paths.ts";
import type { Scope } from "./scope.ts";

/** Reads patterns as .gitignore does: one without a slash holds at any depth, and a folder stands for all in it. */
export function globsOf(patterns: string[]): string[] {
  return patterns.flatMap((given) => {
    const pattern = given.replace(/^~(?=\/)/, homeDir).replace(/\/+$/, "");
    if (pattern === "." || pattern === "/." || pattern === "") return "**";
    const glob = asGlob(pattern.includes("/") ? pattern.replace(/^\.?\//, "") : `**/${pattern}`);
    return glob.endsWith("**") ? glob : [glob, `${glob}/**`];
  });
}

export function scopeOf({ on, ignore }: Scope): Scope {
  const isLeftOut = (pattern: string): boolean => pattern.startsWith("!");
  return {
    on: globsOf(on.filter((pattern) => !isLeftOut(pattern))),
    ignore: globsOf([...ignore, ...on.filter(isLeftOut).map((pattern) => pattern.slice(1))]),
  };
}
