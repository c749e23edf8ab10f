import { Failure } from "../../core/base/failure.ts";
import type { Context } from "../../core/operation/context.ts";
import { prepareModel } from "../../core/retrieval/model-files.ts";
import { chosenModel } from "../../core/retrieval/model-settings.ts";
import { explain } from "../../core/store/explain.ts";
import { isHeld } from "../../core/store/lock.ts";
import type { Corpus } from "./corpora.ts";
import { type CorpusState, freshen, INDEXER_FAILED, START_LIMIT } from "./freshness.ts";
import { isRunning, startIndexer, vectorLockPath } from "./indexer-link.ts";
import { type KnowledgeIndex, withIndex } from "./knowledge-index.ts";
import { type Status, statusOf } from "./status.ts";
import { adoptModel, waitingIn } from "./vectors.ts";
import { View } from "./view.ts";

const PATIENCE_MS = 300;

export interface Refreshed extends Status {
  outcome: "started" | "already_indexing" | "done" | "root_missing" | "unreadable";
}

/** Starts the indexer again whenever it has died with work left. */
async function awaitVectors(
  { project, onProgress }: Context,
  index: KnowledgeIndex,
  states: CorpusState[],
): Promise<void> {
  try {
    adoptModel(index, (await prepareModel(chosenModel(project), onProgress)).id);
  } catch (error) {
    return index.setNote("text_only", { reason: explain(error).message, at: Date.now() });
  }
  const views = new Set(states.flatMap(({ root, view }) => (root ? view.progress().id : [])));
  const countWaiting = (): number => [...views].reduce((sum, view) => sum + waitingIn(index, view), 0);
  const total = countWaiting();
  let indexer: Bun.Subprocess | undefined;
  let starts = 0;
  for (let left = total; left > 0 && !index.note("text_only"); ) {
    onProgress?.("Embedding", total - left, total);
    if (!isRunning(indexer) && !isHeld(vectorLockPath(index))) {
      if (++starts > START_LIMIT) throw INDEXER_FAILED;
      indexer = startIndexer(project);
    }
    // Counting takes time from the indexer, so a long job is looked at less often.
    await Bun.sleep(Math.min(1000, 25 + left / 4));
    const before = left;
    left = countWaiting();
    if (left < before) starts = 0;
  }
}

export function refresh(
  context: Context,
  corpora: Corpus[],
  { full = false, wait = false, force_unlock = false },
): Promise<Refreshed[]> {
  return withIndex(context, async (index) => {
    const views = corpora.map(({ definition }) => new View(index, context.project.root, definition));
    const isEmbedding = isHeld(vectorLockPath(index));
    const wereBuilding = views.map(
      (view) => isHeld(view.lockPath) || (isEmbedding && waitingIn(index, view.progress().id, 1) > 0),
    );
    if (force_unlock && wereBuilding.includes(true)) {
      const holder = index.note("indexer")?.pid;
      throw new Failure(
        "knowledge_base_busy",
        `Process ${holder} is building it. The lock goes when that process ends, however it ends.`,
      );
    }
    index.setNote("text_only", undefined);
    if (full) for (const view of views) view.forgetSignatures();
    const states = await freshen(context, index, corpora, wait ? Number.POSITIVE_INFINITY : PATIENCE_MS);
    // It also drops what no corpus holds any more.
    startIndexer(context.project);
    if (wait) await awaitVectors(context, index, states);
    return states.map((corpusState, at): Refreshed => {
      const status = statusOf(context, corpusState);
      if (corpusState.failure)
        return { ...status, outcome: status.state === "root_missing" ? "root_missing" : "unreadable" };
      return { ...status, outcome: status.state === "ok" ? "done" : wereBuilding[at] ? "already_indexing" : "started" };
    });
  });
}
