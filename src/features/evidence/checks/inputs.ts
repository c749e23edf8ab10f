// What a check rests on: the whole worktree, unless its settings narrow that.

import { posix } from "node:path";
import type { Scope } from "../../../core/base/globs.ts";
import { globsOf, scopeOf } from "../../../core/base/globs.ts";
import type { CheckSettings } from "../settings.ts";

/** Rutter's own files change what is checked, which each run records in another way. */
const NEVER_INPUTS = [".rutter/config.toml", ".rutter/config.schema.json", ".rutter/memories/**", "PR_EVIDENCE.md"];

export const WHOLE_TREE: Scope = { on: [], ignore: NEVER_INPUTS };

export const scopeOfPaths = (paths: string[]): Scope => {
  const { on, ignore } = scopeOf({ on: paths.map((path) => (/^[!*/]/.test(path) ? path : `/${path}`)), ignore: [] });
  return { on, ignore: [...ignore, ...NEVER_INPUTS] };
};

/** Its `outputs` are not taken out here, since they must not hide a file that git tracks. */
export function inputsOf({ inputs }: CheckSettings): Scope {
  const { on, ignore } = scopeOf({ on: inputs, ignore: [] });
  return { on, ignore: [...ignore, ...NEVER_INPUTS] };
}

export const outputGlobs = (all: CheckSettings[]): string[] =>
  globsOf(
    all.flatMap(({ outputs, dir, junit, lcov }) => [
      ...outputs,
      ...[junit, lcov].flatMap((path) => (path ? `/${posix.join(dir, path)}` : [])),
    ]),
  );

/** A check rests on what the checks that it needs rest on, less what it leaves out itself. */
export function joined(scopes: Scope[]): Scope {
  const [{ ignore }] = scopes as [Scope];
  const on = scopes.some((scope) => scope.on.length === 0) ? [] : [...new Set(scopes.flatMap((scope) => scope.on))];
  return { on, ignore };
}
