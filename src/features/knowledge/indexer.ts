// The detached build: every corpus's text first, then vectors at low priority.
import { availableParallelism, hostname, setPriority } from "node:os";
import { EXECUTABLE } from "../../core/base/executable.ts";
import { Failure } from "../../core/base/failure.ts";
import type { Context } from "../../core/operation/context.ts";
import { logFailure } from "../../core/project/log.ts";
import { type Embedder, loadEmbedder } from "../../core/retrieval/embedder.ts";
import { prepareModel } from "../../core/retrieval/model-files.ts";
import { chosenModel } from "../../core/retrieval/model-settings.ts";
import { explain } from "../../core/store/explain.ts";
import { isHeld, tryLock } from "../../core/store/lock.ts";
import { mustGiveWay } from "../../core/store/open.ts";
import { allCorpora, type Corpus } from "./corpora.ts";
import { vectorLockPath } from "./indexer-link.ts";
import { type KnowledgeIndex, openIndex, withIndex } from "./knowledge-index.ts";
import { survey } from "./reading/survey.ts";
import { applyChanges, changesIn } from "./reading/update.ts";
import { openRoot } from "./root.ts";
import { adoptModel, dropUnusedVectors, embedSome, waitingCount } from "./vectors.ts";
import { dropViews, View, viewKey } from "./view.ts";

const BATCH = 32;
const LOCK_PATIENCE_MS = 300;
/** Two processes on a thread each embed a third faster than one on two, which repays the second's start from here on. */
const SHARED_FROM = 200;

const signIn = (index: KnowledgeIndex): void =>
  index.setNote("indexer", { pid: process.pid, host: hostname(), since: performance.timeOrigin });

/** A view that another process is reading is left to it. Waiting for it would pile up an indexer for each search. */
async function readText({ project }: Context, index: KnowledgeIndex, corpus: Corpus): Promise<void> {
  const view = new View(index, project.root, corpus.definition);
  using lock = tryLock(view.lockPath, LOCK_PATIENCE_MS);
  if (!lock) return;
  try {
    const root = openRoot(project, view.definition.path);
    const changes = changesIn(view, await survey(root, corpus));
    if (changes.changed.length > 0) signIn(view.index);
    await applyChanges(view, root, project.root, changes);
    if (changes.changed.length > Math.max(100, changes.survey.files.length / 4)) view.index.text.compact();
  } catch (error) {
    // Whoever asks about this corpus meets the same failure, and the others need not suffer.
    if (!(error instanceof Failure)) throw error;
  }
}

async function readAllText(context: Context, index: KnowledgeIndex): Promise<void> {
  const { root } = context.project;
  for (const corpus of allCorpora(context)) if (!mustGiveWay()) await readText(context, index, corpus);
  const wanted = allCorpora(context).map(({ definition }) => viewKey(definition));
  dropViews(index, (worktree, key) => worktree === root && !wanted.includes(key));
}

async function embedFrom(
  end: "newest" | "oldest",
  index: KnowledgeIndex,
  embedder: Embedder,
  goOn = (): boolean => true,
): Promise<void> {
  while (goOn() && !mustGiveWay() && (await embedSome(index, embedder, BATCH, end)));
}

const threadsEach = (): number => (availableParallelism() >= 4 ? 2 : 1);

async function embedAll({ project }: Context, index: KnowledgeIndex): Promise<void> {
  signIn(index);
  const model = await prepareModel(chosenModel(project));
  adoptModel(index, model.id);
  const waiting = waitingCount(index, SHARED_FROM);
  if (waiting === 0) return;
  const isShared = waiting === SHARED_FROM && availableParallelism() > 1;
  const second = isShared
    ? Bun.spawn([EXECUTABLE, "--project", project.root, "--job", "knowledge-second"], { argv0: "rutter-indexer" })
    : undefined;
  try {
    await embedFrom("newest", index, await loadEmbedder(model, threadsEach()));
  } finally {
    second?.kill();
    await second?.exited;
  }
}

export function build(context: Context): Promise<void> {
  return withIndex(context, async (index) => {
    await readAllText(context, index);
    if (mustGiveWay()) return;
    setPriority(19);
    // One that finds the lock held leaves its chunks to the holder, who therefore looks again after letting go.
    do {
      using lock = tryLock(vectorLockPath(index));
      if (!lock) return;
      try {
        await embedAll(context, index);
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        logFailure(context.project, "knowledge vectors", error);
        return index.setNote("text_only", { reason: explain(error).message, at: Date.now() });
      }
      if (mustGiveWay()) return;
      dropUnusedVectors(index);
    } while (waitingCount(index, 1) > 0);
  });
}

/** The second process of a large build. It ends with the first. */
export async function assist({ project, resources }: Context): Promise<void> {
  const index = resources.use(openIndex);
  const parent = process.ppid;
  const embedder = await loadEmbedder(await prepareModel(chosenModel(project)), threadsEach());
  await embedFrom("oldest", index, embedder, () => process.ppid === parent && isHeld(vectorLockPath(index)));
}
