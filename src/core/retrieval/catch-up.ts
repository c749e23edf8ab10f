import type { Database } from "bun:sqlite";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { Project } from "../project/project.ts";
import { tryLock } from "../store/lock.ts";
import { mustGiveWay } from "../store/open.ts";
import { Backlog } from "./backlog.ts";
import { type Embedder, loadEmbedder } from "./embedder.ts";
import { type OnProgress, prepareModel } from "./model-files.ts";
import { chosenModel } from "./model-settings.ts";

const BATCH = 64;

/** Fetches the model if need be, and returns once every passage has a vector, whichever process made it. */
export async function catchUp(project: Project, databases: Database[], onProgress?: OnProgress): Promise<void> {
  const model = await prepareModel(chosenModel(project), onProgress);
  let embedder: Embedder | undefined;
  for (const backlog of databases.map((db) => new Backlog(db))) {
    const total = backlog.size(model.id);
    let lock: Disposable | undefined;
    try {
      for (let left = total; left > 0 && !mustGiveWay(); left = backlog.size(model.id)) {
        onProgress?.("Embedding", total - left, total);
        lock ??= tryLock(join(project.stateDir, "indexer.lock"));
        if (lock) {
          embedder ??= await loadEmbedder(model, Math.min(4, availableParallelism()));
          await backlog.embed(embedder, BATCH);
        } else await Bun.sleep(100);
      }
    } finally {
      lock?.[Symbol.dispose]();
    }
  }
}
