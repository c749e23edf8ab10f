import type { Run } from "../../../core/shell/effects.ts";

/** A shell text that a task runner would run. */
export interface Script {
  text: string;
  cwd: string;
}

export interface Task {
  /** Each stage starts once the one before has succeeded. The scripts of one stage may run in any order. */
  stages: Script[][];
  /** It does more than these, or other things, so running them is not the same as running it. */
  isRough?: boolean;
  /** A line that it prints at its very end whenever it fails, with a sample of that. */
  failure?: { pattern: RegExp; sample: string };
}

/** Undefined for a run that is no task, or one that cannot be followed. Nothing is read above `root`. */
export type TaskRunner = (run: TaskCall, root: string) => Task | undefined;

export const inTurn = (texts: string[], cwd: string): Script[][] => texts.map((text) => [{ text, cwd }]);

/** The folder itself, and each above it up to the root. */
export function foldersUp(folder: string, root: string): string[] {
  return folder.startsWith(`${root}/`)
    ? [folder, ...foldersUp(folder.slice(0, folder.lastIndexOf("/")), root)]
    : [folder];
}

/** All that a task may depend on, besides the files. */
export type TaskCall = Pick<Run, "program" | "path" | "args" | "cwd">;
