import { lstatSync, mkdirSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "../base/failure.ts";
import { statIfThere } from "../base/files.ts";
import { isTracked } from "./git.ts";

interface StatePlace {
  stateDir: string;
  commonDir: string | undefined;
}

export function hasState({ stateDir }: StatePlace): boolean {
  return statIfThere(stateDir) !== undefined;
}

export function ensureState(place: StatePlace): void {
  if (hasState(place)) return;
  mkdirSync(dirname(place.stateDir), { recursive: true });
  mkdirSync(place.stateDir, { recursive: true, mode: 0o700 });
  if (!place.commonDir) writeFileSync(join(place.stateDir, ".gitignore"), "*\n");
}

/** Moves state made before `git init` into the repository, unless the repository itself supplied it. */
export function adoptState(folder: string, looseState: string, stateDir: string): void {
  const path = join(folder, looseState);
  try {
    if ([dirname(path), path].some((step) => lstatSync(step).isSymbolicLink()) || isTracked(folder, looseState)) return;
    renameSync(path, stateDir);
    rmdirSync(dirname(path));
  } catch (error) {
    // Another process moved it first, or `.rutter` also holds the team's files.
    if (!["ENOENT", "ENOTEMPTY"].includes(codeOf(error))) throw error;
  }
}
