// Lets the service know that nothing has changed without looking at every file.
import { type FSWatcher, mkdirSync, rmSync, watch, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileIdentity, signatureOf, statIfThere } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";

/** Leaves most of a small inotify allowance to editors. */
const FOLDER_LIMIT = 4096;
const WATCHES_KEPT = 32;
const MARKER_PATIENCE_MS = 100;
/** Some changes send no event, as on a network drive. A survey is repeated once it is this many times its cost old. */
const SURVEY_LIFETIME = 200;

/** A corpus's folders, as of one survey. */
export class Watch {
  private readonly watchers: FSWatcher[] = [];
  private readonly startedAt = performance.now();
  private readonly stamp: string;
  private trustedUntil = 0;
  private isSpoilt = false;

  constructor(
    private readonly project: Project,
    private readonly root: string,
  ) {
    this.stamp = this.currentStamp();
  }

  add(folder: string): void {
    const spoil = (): void => this.close();
    try {
      if (this.watchers.length >= FOLDER_LIMIT) spoil();
      if (!this.isSpoilt) this.watchers.push(watch(folder, { persistent: false }, spoil).on("error", spoil));
    } catch {
      spoil();
    }
  }

  /** Call when the survey has ended. Returns the call to make once its changes are in the index. */
  surveyed(): () => void {
    const until = performance.now() + SURVEY_LIFETIME * (performance.now() - this.startedAt);
    return () => {
      this.trustedUntil = until;
    };
  }

  get isQuiet(): boolean {
    return !this.isSpoilt && performance.now() < this.trustedUntil && this.currentStamp() === this.stamp;
  }

  close(): void {
    this.isSpoilt = true;
    for (const watcher of this.watchers.splice(0)) watcher.close();
  }

  /** What decides the set of files from outside the root. */
  private currentStamp(): string {
    const { root, gitDir, commonDir } = this.project;
    const rules = gitDir ? [`${gitDir}/index`, `${commonDir}/info/exclude`, `${root}/.gitignore`] : [];
    const signatures = rules.map(statIfThere).map((stats) => stats && signatureOf(stats));
    return [fileIdentity(this.root), ...signatures].join();
  }
}

export class Watches {
  private readonly watches = new Map<string, Watch>();
  private readonly awaited = new Map<string, () => void>();
  private markers: FSWatcher | undefined;

  constructor(private readonly markerDir: string) {}

  /** Takes the place of the key's earlier watch. */
  begin(key: string, project: Project, root: string): Watch {
    for (const old of [key, ...[...this.watches.keys()].slice(0, -WATCHES_KEPT)]) this.end(old);
    const fresh = new Watch(project, root);
    this.watches.set(key, fresh);
    return fresh;
  }

  end(key: string): void {
    this.watches.get(key)?.close();
    this.watches.delete(key);
  }

  /** Whether nothing has changed up to this moment. */
  async isQuiet(key: string): Promise<boolean> {
    // Events keep their order from one read of the queue to the next, but not within one, so it takes two markers.
    const isUpToDate = this.watches.has(key) && (await this.passMarker()) && (await this.passMarker());
    return isUpToDate && Boolean(this.watches.get(key)?.isQuiet);
  }

  close(): void {
    for (const key of this.watches.keys()) this.end(key);
    this.markers?.close();
  }

  /** Causes an event, and resolves when it has arrived behind all earlier ones. */
  private async passMarker(): Promise<boolean> {
    const name = crypto.randomUUID();
    const { promise, resolve } = Promise.withResolvers<boolean>();
    const timer = setTimeout(resolve, MARKER_PATIENCE_MS, false);
    this.awaited.set(name, () => resolve(true));
    try {
      if (!this.markers) mkdirSync(this.markerDir, { recursive: true });
      this.markers ??= watch(this.markerDir, { persistent: false }, (_, file) => this.awaited.get(file ?? "")?.());
      writeFileSync(join(this.markerDir, name), "");
      rmSync(join(this.markerDir, name));
      return await promise;
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
      this.awaited.delete(name);
    }
  }
}

export const openWatches = (project: Project): Watches => new Watches(join(project.stateDir, "knowledge/markers"));
