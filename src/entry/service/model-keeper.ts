import { join } from "node:path";
import { EXECUTABLE } from "../../core/base/executable.ts";
import { Failure } from "../../core/base/failure.ts";
import { statIfThere } from "../../core/base/files.ts";
import { logFailure } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { Backlog } from "../../core/retrieval/backlog.ts";
import { type Embedder, loadEmbedder } from "../../core/retrieval/embedder.ts";
import { readyModel } from "../../core/retrieval/model-files.ts";
import { chosenModel, type ModelChoice } from "../../core/retrieval/model-settings.ts";
import { rehearse } from "../../core/retrieval/rehearse.ts";
import type { TextIndex } from "../../core/retrieval/text-index.ts";
import { vectorIndexOf } from "../../core/retrieval/vector-index.ts";
import { changeStamp } from "../../core/store/database.ts";
import { explain } from "../../core/store/explain.ts";
import type { ServiceStatus } from "./protocol.ts";

/** More than this would hold up a prompt, and goes to the indexer. */
const INLINE_BACKLOG = 16;
const RETRY_AFTER_MS = 5 * 60_000;

function stampOf({ name, dir, profile }: ModelChoice): string {
  const files = Object.values(profile.files).map((file) => statIfThere(join(dir, file.path))?.mtimeMs);
  return JSON.stringify([name, dir, files]);
}

/** Holds the model and keeps vectors up with the text. Downloads and bulk work run in the indexer, to keep this lean. */
export class ModelKeeper {
  embedder: Embedder | undefined;
  private readonly choice: ModelChoice;
  private stamp: string;
  private problem: string | undefined;
  private indexer: Bun.Subprocess | undefined;
  private retryAt = 0;
  private caughtUpAt: string | undefined;
  private embedding: Promise<void> | undefined;

  constructor(
    private readonly project: Project,
    private readonly indexes: TextIndex[],
  ) {
    this.choice = chosenModel(project);
    this.stamp = stampOf(this.choice);
  }

  get isWorking(): boolean {
    return this.indexer !== undefined;
  }

  /** Whether the config now names another model, or someone else changed this one's files. */
  isOutdated(): boolean {
    const chosen = chosenModel(this.project);
    if (chosen.dir !== this.choice.dir) return true;
    return !this.isWorking && stampOf(chosen) !== this.stamp;
  }

  status(): Pick<ServiceStatus, "model" | "backlog"> {
    const { embedder, problem } = this;
    const state = embedder ? "ready" : this.isWorking ? "preparing" : "unavailable";
    return { model: { name: this.choice.name, state, problem }, backlog: embedder ? this.backlogSize(embedder) : null };
  }

  async load(): Promise<void> {
    this.stamp = stampOf(this.choice);
    try {
      const model = readyModel(this.choice);
      // A short prompt gains nothing from a second thread.
      if (model) this.embedder = await loadEmbedder(model, 1);
    } catch (error) {
      this.fail(error);
    }
  }

  /** Resolves when what little there is to embed is embedded, or a larger job is handed on. Never rejects. */
  keepUp(): Promise<void> {
    this.embedding ??= this.embedWaiting()
      .catch((error) => logFailure(this.project, "service vectors", error))
      .finally(() => {
        this.embedding = undefined;
      });
    return this.embedding;
  }

  async warmUp(): Promise<void> {
    try {
      for (const index of this.indexes) if (this.embedder) await rehearse(index, this.embedder);
    } catch (error) {
      logFailure(this.project, "service warm-up", error);
    }
  }

  async stop(): Promise<void> {
    this.retryAt = Number.POSITIVE_INFINITY;
    // It commits batch by batch, so nothing is lost.
    this.indexer?.kill("SIGKILL");
    await this.indexer?.exited;
  }

  private backlogSize(embedder: Embedder): number {
    return this.indexes.reduce((sum, { db }) => sum + new Backlog(db).size(embedder.model.id), 0);
  }

  private async embedWaiting(): Promise<void> {
    const { embedder } = this;
    if (!embedder) return void this.runIndexer();
    const changes = this.indexes.map(({ db }) => changeStamp(db)).join();
    if (changes === this.caughtUpAt) return;
    const waiting = this.backlogSize(embedder);
    if (waiting === 0) this.caughtUpAt = changes;
    if (waiting > INLINE_BACKLOG) void this.runIndexer();
    for (const index of this.indexes) {
      if (waiting <= INLINE_BACKLOG && !this.isWorking) await new Backlog(index.db).embed(embedder, waiting);
      vectorIndexOf(index, embedder.model);
    }
  }

  private async runIndexer(): Promise<void> {
    if (this.isWorking || Date.now() < this.retryAt) return;
    try {
      // With no model yet it only fetches one, so that the service can load it before the bulk work starts.
      const job = this.embedder ? "vectors" : "model";
      const indexer = Bun.spawn([EXECUTABLE, "--project", this.project.root, "--job", job], {
        argv0: "rutter-indexer",
        stdio: ["ignore", "ignore", "pipe"],
      });
      this.indexer = indexer;
      const [complaint, exitCode] = await Promise.all([indexer.stderr.text(), indexer.exited]);
      this.stamp = stampOf(this.choice);
      if (exitCode !== 0) throw new Failure("indexer_failed", complaint.trim() || "The indexer was killed.");
      this.problem = undefined;
      if (!this.embedder) await this.load();
    } catch (error) {
      if (Number.isFinite(this.retryAt)) this.fail(error);
    } finally {
      this.indexer = undefined;
    }
  }

  private fail(error: unknown): void {
    logFailure(this.project, "service model", error);
    this.problem = explain(error, this.project.stateDir).message;
    this.retryAt = Date.now() + RETRY_AFTER_MS;
  }
}
