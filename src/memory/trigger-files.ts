import { rmSync } from "node:fs";
import { readText, writeAtomically } from "../base/files.ts";
import type { Project } from "../project/project.ts";
import { hasState } from "../project/state.ts";
import { type TriggerList, triggerPath } from "./triggers.ts";

export function publishTriggers(project: Project, list: TriggerList, lines: string[][]): void {
  const path = triggerPath(project, list);
  const text = [...new Set(lines.map((words) => `\n${words.join(" ")} `))].join("");
  if (!text) rmSync(path, { force: true });
  else if (hasState(project) && readText(path, { limit: Number.POSITIVE_INFINITY }) !== `${text}\n`)
    writeAtomically(path, `${text}\n`, 0o600);
}
