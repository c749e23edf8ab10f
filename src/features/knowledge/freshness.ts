// Every search and status starts here, which is why nobody has to refresh.

import { requireWanted } from "../../core/base/environment.ts";
import { Failure } from "../../core/base/failure.ts";
import type { Context } from "../../core/operation/context.ts";
import { isDamage, requireWritable } from "../../core/store/database.ts";
import { explain } from "../../core/store/explain.ts";
import { isHeld, tryLock } from "../../core/store/lock.ts";
import type { Corpus } from "./corpora.ts";
import { isRunning, startIndexer, vectorLockPath } from "./indexer-link.ts";
import type { KnowledgeIndex } from "./knowledge-index.ts";
import { survey } from "./reading/survey.ts";
import { applyChanges, areFew, type Changes, changesAt, changesIn } from "./reading/update.ts";
import { openWatches, type Watch, type Watches } from "./reading/watch.ts";
import { openRoot } from "./root.ts";
import { adoptModel, embedSome, waitingCount } from "./vectors.ts";
import { View } from "./view.ts";

/** More than this would hold up the service, and goes to the indexer. */
const EMBEDDED_INLINE = 6;
const MODEL_RETRY_MS = 5 * 60_000;

export const START_LIMIT = 5;
export const INDEXER_FAILED = new Failure("indexer_failed", "The indexer keeps stopping early. Run `rutter doctor`.");

/** A corpus in this worktree, as fresh as it could be made in the time. */
export interface CorpusState extends Corpus {
  view: View;
  /** Undefined where it cannot be read; `failure` then says why. */
  root: string | undefined;
  failure?: Failure;
  /** The files that have changed and are not read yet. Null while that is not known. */
  remaining: number | null;
}

export const watchesOf = ({ resources }: Context): Watches | undefined =>
  resources.isKept ? resources.use(openWatches) : undefined;

const scopeOf = ({ leavesTo = [] }: Corpus): string => JSON.stringify(leavesTo);

const isUnwritable = (error: unknown): boolean =>
  ["read_only", "disk_full", "store_busy"].includes(explain(error).code);

/** From the watch's events where they tell, or else from a survey. Call `trustWatch` once they are in the index. */
async function changesOf(
  context: Context,
  corpusState: CorpusState,
  root: string,
  current: Watch | undefined,
): Promise<[changes: Changes, trustWatch?: () => void]> {
  const { view } = corpusState;
  const [touched, trustAgain] = current?.takeTouched() ?? [];
  const few = touched && (await changesAt(view, root, corpusState, touched));
  if (few) return [few, trustAgain];
  const watch = await watchesOf(context)?.begin(view.lockPath, context.project, root, scopeOf(corpusState));
  const found = await survey(root, corpusState, { onFolder: watch?.add.bind(watch) });
  return [changesIn(view, found), watch?.surveyed(found)];
}

/** Takes in a few changes itself. Returns "many" for those that it leaves to the indexer. */
async function takeIn(context: Context, corpusState: CorpusState, root: string): Promise<"done" | "many" | "held"> {
  const { view } = corpusState;
  const watch = await watchesOf(context)?.current(view.lockPath, scopeOf(corpusState));
  const current = view.progress().remaining === 0 ? watch : undefined;
  if (current?.isQuiet) return "done";

  requireWritable(view.index.db);
  using lock = tryLock(view.lockPath, 0);
  if (!lock) return "held";
  const [changes, trustWatch] = await changesOf(context, corpusState, root, current);
  if (!areFew(changes)) {
    view.setProgress(changes.changed.length + changes.gone.length);
    return "many";
  }
  await applyChanges(view, root, context.project.root, changes);
  trustWatch?.();
  return "done";
}

async function catchUpWith(context: Context, corpusState: CorpusState, root: string, giveUpAt: number): Promise<void> {
  const { view } = corpusState;
  for (let starts = 0, passes = 0; ; ) {
    const outcome = await takeIn(context, corpusState, root);
    corpusState.remaining = view.progress().remaining;
    if (outcome === "done") return;
    if (outcome === "many" && ++starts > START_LIMIT) throw INDEXER_FAILED;
    const indexer = outcome === "many" ? startIndexer(context.project) : undefined;
    // Files that change as fast as they are read are not waited for.
    if (indexer && passes === 2) return;
    let most = 0;
    do {
      corpusState.remaining = view.progress().remaining || null;
      if (Date.now() > giveUpAt) return;
      most = Math.max(most, corpusState.remaining ?? 0);
      if (corpusState.remaining)
        context.onProgress?.(`Reading ${corpusState.name}`, most - corpusState.remaining, most);
      await Bun.sleep(15);
      requireWanted();
    } while ((corpusState.remaining && isRunning(indexer)) || isHeld(view.lockPath));
    if (indexer && !corpusState.remaining) passes++;
  }
}

async function freshenOne(
  context: Context,
  index: KnowledgeIndex,
  corpus: Corpus,
  giveUpAt: number,
): Promise<CorpusState> {
  const view = new View(index, context.project.root, corpus.definition);
  const corpusState: CorpusState = { ...corpus, view, root: undefined, remaining: null };
  try {
    corpusState.root = openRoot(context.project, corpus.definition.path);
    await catchUpWith(context, corpusState, corpusState.root, giveUpAt);
  } catch (error) {
    requireWanted();
    if (isDamage(error)) throw error;
    const failure = explain(error, context.project.stateDir);
    if (!corpusState.root || !isUnwritable(error)) return { ...corpusState, root: undefined, failure };
    // What was indexed still answers, and each result is checked against its file.
    const { changed, gone } = changesIn(view, await survey(corpusState.root, corpus));
    const remaining = changed.length + gone.length;
    return { ...corpusState, remaining, failure: remaining > 0 ? failure : undefined };
  }
  return corpusState;
}

/** Embeds the chunks of a small edit here, and sees that an indexer is at work on any more. */
async function tendVectors({ embedder, project }: Context, index: KnowledgeIndex): Promise<void> {
  try {
    requireWritable(index.db);
    if (embedder) adoptModel(index, embedder.model.id);
    const waiting = waitingCount(index, EMBEDDED_INLINE + 1);
    if (waiting === 0 || isHeld(vectorLockPath(index))) return;
    if (embedder && waiting <= EMBEDDED_INLINE) await embedSome(index, embedder, waiting, "newest");
    else if (Date.now() > (index.note("text_only")?.at ?? 0) + MODEL_RETRY_MS) startIndexer(project);
  } catch (error) {
    if (!isUnwritable(error)) throw error;
  }
}

/** As it was last read. Nothing is read or started. */
export function lastState({ project }: Context, index: KnowledgeIndex, corpus: Corpus): CorpusState {
  const view = new View(index, project.root, corpus.definition);
  const corpusState = { ...corpus, view, remaining: view.progress().remaining };
  try {
    return { ...corpusState, root: openRoot(project, corpus.definition.path) };
  } catch (error) {
    return { ...corpusState, root: undefined, failure: explain(error, project.stateDir) };
  }
}

/** Takes in what has changed, and waits up to `patienceMs` for an indexer that has more to read. */
export async function freshen(
  context: Context,
  index: KnowledgeIndex,
  corpora: Corpus[],
  patienceMs: number,
): Promise<CorpusState[]> {
  const giveUpAt = Date.now() + patienceMs;
  const states = await Promise.all(corpora.map((corpus) => freshenOne(context, index, corpus, giveUpAt)));
  // An indexer that is still reading goes on to the vectors by itself.
  if (states.every(({ root, remaining }) => !root || remaining === 0)) await tendVectors(context, index);
  return states;
}
