// Whether the agent on PATH is new enough. One that is not there, or names no version, is not judged.

import { dirname } from "node:path";
import * as v from "valibot";
import { readOwn } from "../../core/base/files.ts";
import { realPath } from "../../core/base/real-path.ts";
import type { Harness } from "../../harness/harness.ts";
import { passed, type Result, warned } from "./check.ts";

const PATIENCE_MS = 10_000;

const Manifest = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({ version: v.string(), bin: v.record(v.string(), v.string()) }),
);

const versionIn = (text: string): string | undefined => /\d+\.\d+\.\d+/.exec(text)?.[0];

/** Of the npm package that the command comes from. Reading this spares starting a program that takes seconds to answer. */
function packagedVersion(path: string, name: string): string | undefined {
  for (let folder = dirname(realPath(path)); folder.includes("/node_modules/"); folder = dirname(folder)) {
    const { success, output } = v.safeParse(Manifest, readOwn(`${folder}/package.json`));
    if (success && name in output.bin) return versionIn(output.version);
  }
  return undefined;
}

function statedVersion(path: string): string | undefined {
  try {
    const { success, stdout } = Bun.spawnSync([path, "--version"], { stdin: "ignore", timeout: PATIENCE_MS });
    return success ? versionIn(stdout.toString()) : undefined;
  } catch {
    return undefined;
  }
}

export function checkVersion({ title, program }: Harness): Result[] {
  const path = program && Bun.which(program.name);
  if (!path) return [];
  const { name, oldest, tooNew } = program;
  const reaches = (version: string | undefined, bound: string | undefined): boolean =>
    version !== undefined && bound !== undefined && Bun.semver.order(version, bound) >= 0;
  // An agent that updates itself may be newer than its package.
  const packaged = packagedVersion(path, name);
  const version = reaches(packaged, oldest) ? packaged : statedVersion(path);
  if (!version) return [];
  const found = `${path} is ${title} ${version}`;
  if (reaches(version, tooNew))
    return [warned(`${found}, which Rutter does not support yet.`, `Use a release before ${tooNew}.`)];
  if (reaches(version, oldest)) return [passed(`${title} is ${oldest} or later`)];
  return [warned(`${found}, which lacks some of what Rutter relies on.`, `Update it to ${oldest} or later.`)];
}
