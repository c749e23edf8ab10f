import { sizeOf } from "../../core/base/stat.ts";
import type { Project } from "../../core/project/project.ts";
import { evidenceDir, turnPath } from "./places.ts";

/** A file that was edited, a time in which a command could have written, or with neither just a reason to look. */
export interface TurnNote {
  path?: string;
  cwd?: string;
  from?: number;
  to?: number;
}

export function noteTurn(project: Project, actor: string, note: TurnNote): void {
  if (process.env.RUTTER_TRIAL === "1") return;
  const fs = process.getBuiltinModule("node:fs");
  const path = turnPath(project, actor);
  if (!sizeOf(path)) fs.mkdirSync(`${evidenceDir(project)}/turns`, { recursive: true, mode: 0o700 });
  fs.appendFileSync(path, `${JSON.stringify(note)}\n`, { mode: 0o600 });
}
