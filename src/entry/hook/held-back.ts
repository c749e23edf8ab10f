// Text for the model at an event that takes none, or too little, waits here for the next event that does.
import { shortHash } from "../../core/base/short-hash.ts";
import { sizeOf } from "../../core/base/stat.ts";
import type { Project } from "../../core/project/project.ts";
import { fs, kindOf } from "../../core/shell/disk.ts";

const LIMIT = 256 * 1024;

const pathOf = ({ stateDir }: Project, actor: string): string => `${stateDir}/held-back/${shortHash(actor)}`;

export const hasHeldBack = (project: Project, actor: string): boolean => sizeOf(pathOf(project, actor)) > 0;

export function holdBack(project: Project, actor: string, text: string): void {
  const path = pathOf(project, actor);
  if (!kindOf(project.stateDir) || sizeOf(path) > LIMIT || process.env.RUTTER_TRIAL === "1") return;
  try {
    fs().mkdirSync(`${project.stateDir}/held-back`, { recursive: true, mode: 0o700 });
    fs().appendFileSync(path, `${text}\n`, { mode: 0o600 });
  } catch {
    // A refusal must still go out.
  }
}

/** By a rename, so that of two hooks that run together only one has it. */
export function takeHeldBack(project: Project, actor: string): string {
  const taken = `${pathOf(project, actor)}.${Math.random()}`;
  try {
    fs().renameSync(pathOf(project, actor), taken);
    const text = fs().readFileSync(taken, "utf8");
    fs().rmSync(taken);
    return text.trimEnd();
  } catch {
    return "";
  }
}
