// Records a tool call in a line or two, and says whether it needs any more than that.
import { sizeOf } from "../../core/base/stat.ts";
import { sessionOf } from "../../core/operation/actors.ts";
import { callBeganAt, type Glance } from "../../core/operation/events.ts";
import { configPaths } from "../../core/project/config-paths.ts";
import { findProject, type Project } from "../../core/project/project.ts";
import { shortAndPlain, surelyOnlyLooks } from "../../core/shell/looking.ts";
import { spool } from "../../core/store/spool.ts";
import { claimPath, promptedPath, startedPath, watchedPath } from "./places.ts";
import { noteTurn } from "./turns.ts";

const USUAL_WORDS = ["test", "jest", "mocha", "lint", "tsc", "ruff", "mypy", "pyright", "go vet", "check", "npm t"];
const PLACING = ["pull", "merge", "rebase", "checkout", "switch", "stash", "reset"];

export async function watchedWords(project: Project): Promise<string[]> {
  return sizeOf(watchedPath(project)) > 0 ? (await Bun.file(watchedPath(project)).text()).split("\n") : [];
}

export const openClaimPath = (project: Project, actor: string): string | undefined =>
  [actor, sessionOf(actor)].map((one) => claimPath(project, one)).find((path) => sizeOf(path) > 0);

export async function concerns(
  { event, action, actor, tool, input, callId, cwd, durationMs }: Glance,
  dir: string,
): Promise<boolean> {
  try {
    const project = await findProject(dir);
    const command = action?.kind === "shell" ? action.command : undefined;
    const mayWrite = command === undefined ? action?.kind === "write" : !surelyOnlyLooks(command);
    if (event === "before-tool") {
      spool(project, { kind: "call", actor, facts: { tool }, digestOf: JSON.stringify(input) ?? "" });
      if (mayWrite && openClaimPath(project, actor)) return true;
      const mentions = (word: string): boolean => command?.includes(word) === true;
      return (
        command !== undefined &&
        ((mayWrite && USUAL_WORDS.some(mentions)) || (await watchedWords(project)).some(mentions))
      );
    }
    if (action?.kind === "write") noteTurn(project, actor, { path: action.path, cwd });
    if (command === undefined) return false;
    // Files that git places are nobody's edits.
    const isGits = shortAndPlain(command)?.every(([program, verb = ""]) => program === "git" && PLACING.includes(verb));
    if (mayWrite && !isGits) noteTurn(project, actor, { from: callBeganAt(durationMs), to: Date.now() });
    return sizeOf(startedPath(project, actor, callId ?? command)) > 0;
  } catch {
    // With no writable state there is nothing to record.
    return false;
  }
}

export async function mayLockOnPrompt(project: Project, actor: string): Promise<boolean> {
  if (sizeOf(promptedPath(project, actor)) > 0) return false;
  const texts = configPaths(project.root).map((path) =>
    sizeOf(path) > 0
      ? Bun.file(path)
          .text()
          .catch(() => "")
      : "",
  );
  return (await Promise.all(texts)).some((text) => text.includes("lock_on_prompt"));
}
