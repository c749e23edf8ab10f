import { rmSync } from "node:fs";
import { readOwn, writeAtomically } from "../../core/base/files.ts";
import type { Project } from "../../core/project/project.ts";
import { hasState } from "../../core/project/state.ts";
import { type TriggerList, triggerPath } from "./triggers.ts";

export const lineOf = (words: string[]): string => `\n${words.join(" ")} `;
const published = (project: Project, list: TriggerList): string => readOwn(triggerPath(project, list)) ?? "";

export const isPublished = (project: Project, list: TriggerList, words: string[]): boolean =>
  published(project, list).includes(`${lineOf(words)}\n`);

/** The files are derived, and the upkeep writes the anchors again, so nobody waits for the disk. */
export function publishTriggers(project: Project, list: TriggerList, lines: string[][]): void {
  const path = triggerPath(project, list);
  const text = [...new Set(lines.map(lineOf))].join("");
  if (!text) rmSync(path, { force: true });
  else if (hasState(project) && published(project, list) !== `${text}\n`)
    writeAtomically(path, `${text}\n`, 0o600, false);
}
