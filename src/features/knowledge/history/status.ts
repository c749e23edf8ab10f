import { join } from "node:path";
import type { Context } from "../../../core/operation/context.ts";
import { scalar } from "../../../core/store/database.ts";
import { SKIP_REASONS } from "../reading/skips.ts";
import { type Condition, countsOf, type Status } from "../status.ts";
import { HISTORY_FOLDER, type HistoryBase } from "./bases.ts";
import { withHistory } from "./store.ts";
import { freshen, type Lag } from "./upkeep.ts";

const PATIENCE_MS = 300;

export function historyCondition({ name, description, unit }: HistoryBase, { remaining, problem }: Lag): Condition {
  const state = problem ? "reindex_required" : remaining === 0 ? "ok" : "indexing";
  return { name, description, unit, state, files_remaining: remaining, problem };
}

async function statusOf(context: Context, base: HistoryBase): Promise<Status> {
  const lag = context.isLooking ? { remaining: 0 } : await freshen(context, base, PATIENCE_MS);
  return withHistory(context.project, base, (store) => ({
    ...historyCondition(base, lag),
    ...countsOf(context, base.name),
    path: base.origin,
    root_path: join(context.project.stateDir, HISTORY_FOLDER),
    declared: false,
    include: [],
    exclude: [],
    git_mode: "off",
    git_mode_effective: null,
    max_file_bytes: null,
    files_indexed: store.threads(),
    bytes_indexed: scalar<number>(store.db, "SELECT total(octet_length(text)) FROM entry") ?? 0,
    chunks: store.text.size(),
    chunks_without_vectors: 0,
    text_only: null,
    skipped: Object.fromEntries(SKIP_REASONS.map((reason) => [reason, 0])) as Status["skipped"],
    skipped_examples: {},
    indexed_at: store.note<string>("changed") ?? null,
    lock: null,
  }));
}

/** In the shape of a folder's, with a session or a commit for a file. */
export const historyStatuses = (context: Context, bases: HistoryBase[]): Promise<Status[]> =>
  Promise.all(bases.map((base) => statusOf(context, base)));
