// The aliases for imports that a tsconfig.json or jsconfig.json sets.
import { posix } from "node:path";
import * as v from "valibot";
import { nameOf } from "../../../../core/shell/paths.ts";
import type { Codebase } from "../codebase.ts";

const ConfigSchema = v.object({
  compilerOptions: v.object({
    baseUrl: v.optional(v.string()),
    paths: v.optional(v.record(v.string(), v.array(v.string())), {}),
  }),
});

/** Where a module may lie, by one file's aliases. */
type Aliases = (module: string) => string[];

function aliasesIn(path: string, text: string): Aliases {
  const { baseUrl, paths } = v.parse(ConfigSchema, Bun.JSONC.parse(text)).compilerOptions;
  const patterns = Object.entries({ ...paths, ...(baseUrl !== undefined && !paths["*"] && { "*": ["*"] }) });
  return (module) =>
    patterns.flatMap(([pattern, places]) => {
      const [start = "", end] = pattern.split("*");
      if (end === undefined ? module !== pattern : !module.startsWith(start) || !module.endsWith(end)) return [];
      const part = module.slice(start.length, module.length - (end ?? "").length);
      return places.map((place) => posix.join(posix.dirname(path), baseUrl ?? "", place.split("*").join(part)));
    });
}

/** By the path of the file that sets them. */
export function aliasesOf(code: Codebase): Map<string, Aliases> {
  const all = new Map<string, Aliases>();
  for (const path of code.paths) {
    if (!path.endsWith(".json") || !/^[jt]sconfig\b/.test(nameOf(path))) continue;
    try {
      all.set(path, aliasesIn(path, code.text(path) ?? ""));
    } catch {
      // It sets none, or is broken.
    }
  }
  return all;
}
