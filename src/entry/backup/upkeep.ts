// What `rutter-indexer --job upkeep` does.

import { rmSync } from "node:fs";
import { setPriority } from "node:os";
import { CALLS_FOLDER } from "../../core/call/open-calls.ts";
import { APPROVALS_FOLDER } from "../../core/decision/approvals.ts";
import { journalOf } from "../../core/journal/journal.ts";
import type { Context } from "../../core/operation/context.ts";
import { Config } from "../../core/project/config.ts";
import { bestEffort } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { openMarks } from "../../core/store/marks.ts";
import { PRESENCE_FOLDER } from "../../core/store/presence.ts";
import { type Scratch, trim } from "../../core/store/scratch.ts";
import { WORKTREE_SCRATCH } from "../../core/worktree/places.ts";
import { HARNESSES } from "../../harness/index.ts";
import { loadFeatures } from "../registry/components.ts";
import { BACKUP_SECTION } from "../registry/settings.ts";
import { makeDailyCopy } from "./daily.ts";
import { tidy } from "./make.ts";

const OWN_SCRATCH: Scratch[] = [
  ...HARNESSES.map(({ name }) => ({ folder: `callers/${name}`, days: 1 })),
  { folder: APPROVALS_FOLDER, days: 1 },
  { folder: CALLS_FOLDER, days: 1, megabytes: 64 },
  ...WORKTREE_SCRATCH,
  // What killed processes have left.
  { folder: PRESENCE_FOLDER, days: 1 },
  ...["", "tasks", "evidence"].map((folder) => ({ folder, days: 1, ending: ".tmp" })),
];

/** What earlier releases kept for a call or a session. None of it is read any more. */
const FORMER_SCRATCH = [
  ...["anchors.words", "failing.words", "held-back", "tasks/board.json", "knowledge/markers"],
  ...["calls", "copies", "sessions", "history.jsonl", "history.jsonl.1"].map((name) => `rules/${name}`),
  ...["started", "turns", "prompted", "claims", "watched.words"].map((name) => `evidence/${name}`),
];

export async function keepUp(context: Context): Promise<void> {
  const { project, resources } = context;
  if (!hasState(project)) return;
  await tidy(context);
  bestEffort(project, "tidying", () => resources.use(openMarks).dropOld());
  bestEffort(project, "tidying", () => journalOf(context).dropOldText());
  resources[Symbol.dispose]();
  // Only now, since others wait for the locks that the work above takes.
  setPriority(10);
  for (const scratch of [...OWN_SCRATCH, ...(await loadFeatures()).flatMap((feature) => feature.scratch ?? [])])
    bestEffort(project, "tidying", () => trim(project, scratch));
  for (const path of FORMER_SCRATCH)
    bestEffort(project, "tidying", () => rmSync(`${project.stateDir}/${path}`, { recursive: true, force: true }));
  const { keep_days } = new Config(project).read(BACKUP_SECTION);
  if (keep_days > 0) await makeDailyCopy(project, keep_days);
}
