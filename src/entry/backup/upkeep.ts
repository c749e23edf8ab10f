// What `rutter-indexer --job upkeep` does.
import { setPriority } from "node:os";
import type { Context } from "../../core/operation/context.ts";
import { Config } from "../../core/project/config.ts";
import { bestEffort } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { openMarks } from "../../core/store/marks.ts";
import { PRESENCE_FOLDER } from "../../core/store/presence.ts";
import { type Scratch, trim } from "../../core/store/scratch.ts";
import { HARNESSES } from "../../harness/index.ts";
import { loadFeatures } from "../registry/components.ts";
import { BACKUP_SECTION } from "../registry/settings.ts";
import { makeDailyCopy } from "./daily.ts";
import { tidy } from "./make.ts";

const OWN_SCRATCH: Scratch[] = [
  ...HARNESSES.map(({ name }) => ({ folder: `callers/${name}`, days: 1 })),
  { folder: "held-back", days: 7 },
  // What killed processes have left.
  { folder: PRESENCE_FOLDER, days: 1 },
  ...["", "tasks", "evidence"].map((folder) => ({ folder, days: 1, ending: ".tmp" })),
];

export async function keepUp(context: Context): Promise<void> {
  const { project, resources } = context;
  if (!hasState(project)) return;
  await tidy(context);
  bestEffort(project, "tidying", () => resources.use(openMarks).dropOld());
  resources[Symbol.dispose]();
  // Only now, since others wait for the locks that the work above takes.
  setPriority(10);
  for (const scratch of [...OWN_SCRATCH, ...(await loadFeatures()).flatMap((feature) => feature.scratch ?? [])])
    bestEffort(project, "tidying", () => trim(project, scratch));
  const { keep_days } = new Config(project).read(BACKUP_SECTION);
  if (keep_days > 0) await makeDailyCopy(project, keep_days);
}
