import { readOwn, writeAtomically } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { watchedPath } from "./places.ts";

const WORDS_KEPT = 200;

/** Has the hook look out for these commands, each by its longest word, as it does for test runners. */
export function watchCommands(project: Project, commands: string[]): void {
  const before = readOwn(watchedPath(project))?.split("\n").filter(Boolean) ?? [];
  const words = commands.flatMap((command) => command.match(/[\w-]+/g)?.sort((a, b) => b.length - a.length)[0] ?? []);
  if (words.some((word) => !before.includes(word)))
    writeAtomically(
      watchedPath(project),
      [...new Set([...words, ...before])].slice(0, WORDS_KEPT).join("\n"),
      0o600,
      false,
    );
}
