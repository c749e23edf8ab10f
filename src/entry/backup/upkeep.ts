// What `rutter-indexer --job upkeep` does.

import { rmSync } from "node:fs";
import { setPriority } from "node:os";
import { journalOf } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import { Config } from "../../core/project/config.ts";
import { bestEffort } from "../../core/project/log.ts";
import { personalBeside } from "../../core/project/personal.ts";
import { hasState } from "../../core/project/state.ts";
import { openMarks } from "../../core/store/marks.ts";
import { trim } from "../../core/store/scratch.ts";
import { startUpkeep } from "../../core/store/start-upkeep.ts";
import { BACKUP_SECTION } from "../registry/settings.ts";
import { makeDailyCopy } from "./daily.ts";
import { tidy } from "./make.ts";

/** What earlier releases kept for a call or a session. None of it is read any more. */
const FORMER_SCRATCH = [
  ...["anchors.words", "failing.words", "held-back", "spill", "tasks/board.json", "knowledge/markers"],
  ...["calls", "copies", "sessions", "history.jsonl", "history.jsonl.1"].map((name) => `rules/${name}`),
  ...["started", "turns", "prompted", "claims", "watched.words"].map((name) => `evidence/${name}`),
];

export async function keepUp(context: Context): Promise<void> {
  const { project, resources } = context;
  // It has no sessions of its own to start this.
  const personal = personalBeside(project);
  if (personal) startUpkeep(personal);
  if (!hasState(project)) return;
  await tidy(context);
  bestEffort(project, "tidying", () => resources.use(openMarks).dropOld());
  bestEffort(project, "tidying", () => journalOf(context).dropOldText());
  resources[Symbol.dispose]();
  // Only now, since others wait for the locks that the work above takes.
  setPriority(10);
  for (const scratch of (await context.inventory()).scratch)
    bestEffort(project, "tidying", () => (scratch.trim ?? trim)(project, scratch));
  for (const path of FORMER_SCRATCH)
    bestEffort(project, "tidying", () => rmSync(`${project.stateDir}/${path}`, { recursive: true, force: true }));
  const { keep_days } = new Config(project).read(BACKUP_SECTION);
  if (keep_days > 0) await makeDailyCopy(project, keep_days);
}
