import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { hasState } from "../../core/project/state.ts";
import { isHeld } from "../../core/store/lock.ts";
import { openTallies } from "../../core/store/tallies.ts";
import type { Corpus } from "./corpora.ts";
import type { Definition, GitMode } from "./definition.ts";
import { type CorpusState, freshen, lastState } from "./freshness.ts";
import { vectorLockPath } from "./indexer-link.ts";
import { withIndex, withIndexIfAny } from "./knowledge-index.ts";
import { noteSkip, SKIP_REASONS, type SkipReason } from "./reading/skips.ts";
import { ROOT_MISSING, rootPath } from "./root.ts";
import { waitingIn } from "./vectors.ts";

export const TALLY_KIND = "knowledge";
const PATIENCE_MS = 300;

export interface Condition {
  name: string;
  description: string;
  state: "ok" | "indexing" | "reindex_required" | "root_missing" | "error";
  /** Changed files that are not searchable yet. Null while they are being counted. */
  files_remaining: number | null;
  problem?: string;
  /** For the past: what is counted in place of files. */
  unit?: "session" | "commit";
}

interface Counts {
  searches: number;
  searches_empty: number;
  results_returned: number;
  results_stale: number;
}

export interface Status extends Condition, Counts, Omit<Definition, "max_file_bytes"> {
  declared: boolean;
  root_path: string;
  git_mode_effective: GitMode | null;
  max_file_bytes: number | null;
  files_indexed: number;
  bytes_indexed: number;
  chunks: number;
  /** Found by their words alone so far. */
  chunks_without_vectors: number;
  /** Why no vectors are being made. */
  text_only: string | null;
  skipped: Record<SkipReason, number>;
  skipped_examples: Partial<Record<SkipReason, string[]>>;
  indexed_at: string | null;
  lock: { pid: number; host: string; age_seconds: number; live: true } | null;
}

function stateOf({ root, failure, remaining, view }: CorpusState): Condition["state"] {
  if (!root) return failure?.code === ROOT_MISSING ? "root_missing" : "error";
  if (failure) return "reindex_required";
  const isEmbedding = !view.index.note("text_only") && waitingIn(view.index, view.progress().id, 1) > 0;
  return remaining !== 0 || isEmbedding ? "indexing" : "ok";
}

export function conditionOf(corpusState: CorpusState): Condition {
  const { name, definition, remaining, failure } = corpusState;
  const state = stateOf(corpusState);
  return { name, description: definition.description, state, files_remaining: remaining, problem: failure?.message };
}

function lockOf({ project }: Context, { view }: CorpusState): Status["lock"] {
  const holder = view.index.note("indexer");
  if (
    !holder ||
    !bestEffort(project, "knowledge lock", () => isHeld(view.lockPath) || isHeld(vectorLockPath(view.index)))
  )
    return null;
  return {
    pid: holder.pid,
    host: holder.host,
    age_seconds: Math.round((Date.now() - holder.since) / 1000),
    live: true,
  };
}

export function countsOf({ project, resources }: Context, name: string): Counts {
  const counts = bestEffort(project, "knowledge counts", () => resources.use(openTallies).bySubject(TALLY_KIND));
  const { searches = 0, searches_empty = 0, results_returned = 0, results_stale = 0 } = counts?.get(name) ?? {};
  return { searches, searches_empty, results_returned, results_stale };
}

export function statusOf(context: Context, corpusState: CorpusState): Status {
  const { view, definition, name } = corpusState;
  const { id, report } = view.progress();
  const { files, bytes, chunks } = view.totals();
  const skips = { ...report?.skips };
  for (const [path, reason] of view.skippedFiles()) noteSkip(skips, reason as SkipReason, path);
  const waiting = waitingIn(view.index, id);
  return {
    ...conditionOf(corpusState),
    ...definition,
    declared: corpusState.isDeclared,
    root_path: corpusState.root ?? rootPath(context.project, definition.path),
    git_mode_effective: report?.git_mode ?? null,
    max_file_bytes: definition.max_file_bytes ?? null,
    files_indexed: files,
    bytes_indexed: bytes,
    chunks,
    chunks_without_vectors: waiting,
    text_only: (waiting > 0 && view.index.note("text_only")?.reason) || null,
    skipped: Object.fromEntries(SKIP_REASONS.map((reason) => [reason, skips[reason]?.count ?? 0])) as Status["skipped"],
    skipped_examples: Object.fromEntries(Object.entries(skips).map(([reason, { examples }]) => [reason, examples])),
    ...countsOf(context, name),
    indexed_at: report?.at ?? null,
    lock: lockOf(context, corpusState),
  };
}

/** Takes in changes first, and starts a build that was cut short again. */
export async function currentStatus(context: Context, corpora: Corpus[]): Promise<Status[]> {
  if (corpora.length === 0) return [];
  if (context.isLooking && !hasState(context.project))
    return withIndexIfAny(context, async (index) =>
      corpora.map((corpus) => statusOf(context, lastState(context, index, corpus))),
    );
  return withIndex(context, async (index) => {
    const states = await freshen(context, index, corpora, PATIENCE_MS);
    return states.map((corpusState) => statusOf(context, corpusState));
  });
}
