// Decides from one small file, without SQLite or the shell parser, that a tool call cannot concern memory. Each line
// of such a file is a set of words, and a call concerns memory when it holds all the words of some line.
import type { Glance } from "../../core/operation/events.ts";
import { findProject, type Project } from "../../core/project/project.ts";

export type TriggerList = "anchors" | "failing";

/** Stands for a pattern that has no fixed word, and so is in every call. */
const ANY = "*";

export const triggerPath = (project: Project, list: TriggerList): string => `${project.stateDir}/${list}.words`;

const wordsOf = (text: string): string[] => text.split(/[\0-*,/:-?[-^`{-~]+/).filter(Boolean);
const withEnding = (word: string): string[] =>
  word.includes(".") ? [word, word.slice(word.lastIndexOf("."))] : [word];

/** The rarest first, since a line is found by its first word. */
export const commandWords = (command: string): string[] => wordsOf(command.replace(/^\S*\//, "")).reverse();

export function pathWords(pattern: string): string[] {
  const fixed = pattern
    .split("/")
    .flatMap((part) => (/[*?[{]/.test(part) ? (/\.\w+$/.exec(part) ?? []) : wordsOf(part)));
  return fixed.length > 0 ? fixed.reverse() : [ANY];
}

export function holdsALine(lines: string, text: string): boolean {
  const words = new Set([ANY, ...wordsOf(text).flatMap(withEnding)]);
  for (const word of words) {
    for (let at = lines.indexOf(`\n${word} `); at >= 0; at = lines.indexOf(`\n${word} `, at + 1)) {
      const line = lines.slice(at + 1, lines.indexOf("\n", at + 1) - 1);
      if (line.split(" ").every((wanted) => words.has(wanted))) return true;
    }
  }
  return false;
}

const MOVERS = [
  "mv",
  "pull",
  "merge",
  "rebase",
  "checkout",
  "switch",
  "cherry-pick",
  "reset",
  "restore",
  "stash",
  "revert",
];

/** After which files may have new names, or the team's files may differ. */
export const mayMoveFiles = (command: string): boolean => wordsOf(command).some((word) => MOVERS.includes(word));

const hasBareWildcard = (command: string): boolean => /[*{]/.test(command.replace(/"[^"]*"|'[^']*'/g, ""));

/** May say yes in vain, but never no to a call that the hook has something to do for. */
export async function concerns({ event, action, cwd }: Glance, dir: string): Promise<boolean> {
  if (!action || action.kind === "fetch") return false;
  const text = action.kind === "shell" ? action.command : "path" in action ? action.path : undefined;
  if (text === undefined || (event !== "before-tool" && event !== "after-shell")) return true;
  if (event === "after-shell" && mayMoveFiles(text)) return true;
  try {
    const list = event === "before-tool" ? "anchors" : "failing";
    const lines = await Bun.file(triggerPath(await findProject(dir), list)).text();
    // Scanning for each word of a huge command would cost more than reading it properly.
    return text.length > 4000 || (list === "anchors" && hasBareWildcard(text)) || holdsALine(lines, `${cwd} ${text}`);
  } catch {
    // There is no such file while there is nothing to look out for.
    return false;
  }
}
