import { join } from "node:path";
import { variables } from "../../core/base/environment.ts";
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
import type { ProjectWork } from "./projects.ts";
import type { PartStatus } from "./protocol.ts";

/** More than this would hold up a prompt, and goes to the indexer. */
const INLINE_BACKLOG = 16;

const RETRY_AFTER_MS = 5 * 60_000;

function stampOf({ name, dir, profile }: ModelChoice): string {
  const files = Object.values(profile.files).map((file) => statIfThere(join(dir, file.path))?.mtimeMs);
  return JSON.stringify([name, dir, files]);
}

/** By their stamps. Projects that choose the same model share it. */
const models = new Map<string, { loaded: Promise<Embedder>; isOutdated?: boolean }>();

/** A model's memory is given back only when the process ends. */
export const holdsUnusedModel = (): boolean => models.values().some(({ isOutdated }) => isOutdated);

/** Keeps a project's vectors up with its text. Downloads and bulk work run in the indexer, to keep the service lean. */
export class ModelKeeper implements ProjectWork {
  embedder: Embedder | undefined;
  private readonly choice: ModelChoice;
  /** Of whoever opened the project, which say where a model may be fetched from. */
  private readonly variables = variables();
  private stamp: string;
  private problem: string | undefined;
  private indexer: Bun.Subprocess | undefined;
  private retryAt = 0;
  private rehearsal: Promise<void> | undefined;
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
    const isOutdated = chosen.dir !== this.choice.dir || (!this.isWorking && stampOf(chosen) !== this.stamp);
    const model = models.get(this.stamp);
    if (model && isOutdated) model.isOutdated = true;
    return isOutdated;
  }

  tick(): void {
    void this.keepUp();
  }

  status(): Pick<PartStatus, "model" | "backlog"> {
    const { embedder, problem } = this;
    const state = embedder ? "ready" : this.isWorking ? "preparing" : "unavailable";
    return { model: { name: this.choice.name, state, problem }, backlog: embedder ? this.backlogSize(embedder) : null };
  }

  async load(): Promise<void> {
    this.stamp = stampOf(this.choice);
    try {
      const model = readyModel(this.choice);
      // A short prompt gains nothing from a second thread.
      if (model)
        this.embedder = await models.getOrInsertComputed(this.stamp, () => ({ loaded: loadEmbedder(model, 1) })).loaded;
    } catch (error) {
      models.delete(this.stamp);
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

  warmUp(): void {
    const rehearseAll = async (): Promise<void> => {
      for (const index of this.indexes) if (this.embedder) await rehearse(index, this.embedder);
    };
    this.rehearsal = rehearseAll().catch((error) => logFailure(this.project, "service warm-up", error));
  }

  async close(): Promise<void> {
    this.retryAt = Number.POSITIVE_INFINITY;
    // It commits batch by batch, so nothing is lost.
    this.indexer?.kill("SIGKILL");
    await Promise.all([this.indexer?.exited, this.embedding, this.rehearsal]);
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
        env: this.variables,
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
