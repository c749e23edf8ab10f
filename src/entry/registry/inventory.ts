import { CALLS_FOLDER } from "../../core/call/open-calls.ts";
import { APPROVALS_FOLDER } from "../../core/decision/approvals.ts";
import { ERASED_FILE } from "../../core/erase/erased-texts.ts";
import type { Feature } from "../../core/operation/component.ts";
import type { Inventory } from "../../core/store/inventory.ts";
import { openMarks, SESSIONS_FILE } from "../../core/store/marks.ts";
import { PRESENCE_FOLDER } from "../../core/store/presence.ts";
import { openTallies, TALLIES_FILE } from "../../core/store/tallies.ts";
import { MARKS_FOLDER } from "../../core/store/write-marks.ts";
import { WORKTREE_SCRATCH } from "../../core/worktree/places.ts";
import { HARNESSES } from "../../harness/index.ts";

export const inventoryOf = (features: Feature[]): Inventory => ({
  durable: features.map(({ store }) => store),
  expendable: [
    { file: SESSIONS_FILE, open: openMarks },
    { file: TALLIES_FILE, open: openTallies },
    ...features.flatMap(({ expendable = [] }) => expendable),
  ],
  scratch: [
    ...features.flatMap(({ scratch = [] }) => scratch),
    ...HARNESSES.map(({ name }) => ({ folder: `callers/${name}`, days: 1 })),
    { folder: APPROVALS_FOLDER, days: 1 },
    { folder: CALLS_FOLDER, days: 1, megabytes: 64 },
    ...WORKTREE_SCRATCH,
    { folder: "rutter.log" },
    { folder: "mcp-access.jsonl" },
    // What killed processes have left.
    { folder: PRESENCE_FOLDER, days: 1 },
    ...["", "tasks", "evidence"].map((folder) => ({ folder, days: 1, ending: ".tmp" })),
  ],
  bookkeeping: [
    ...["backups", "damaged", MARKS_FOLDER, PRESENCE_FOLDER, "upkeep", "restoring", "indexer.lock"],
    ...[
      "clone.json",
      "erased-notes",
      "install-",
      "mcp-token",
      "loose.git",
      ".gitignore",
      ERASED_FILE,
      "learning-offer",
    ],
  ],
});
