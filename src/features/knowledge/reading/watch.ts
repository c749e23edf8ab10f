// Lets the service know what has changed without looking at every file. A corpus may lie outside any worktree,
// or hold what git ignores, so the folders that are watched are those that its survey went through.

import { fileIdentity } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";
import { stampOf } from "../../../core/worktree/git-stamps.ts";
import { openWatcher } from "../../../core/worktree/open-watcher.ts";
import { markersDir } from "../../../core/worktree/places.ts";
import { FOLDER_LIMIT, GIT_SETTINGS, type Watcher } from "../../../core/worktree/watcher.ts";
import type { Survey } from "./survey.ts";

const WATCHES_KEPT = 32;
/** For more than this many files, a survey is about as quick as a look at each. */
const TOUCHED_LIMIT = 200;
/** Some changes send no event. A survey is repeated once it is this many times its cost old. */
const SURVEY_LIFETIME = 200;

/** A corpus's folders, as of one survey. */
export class Watch {
  private readonly startedAt = performance.now();
  private readonly stamp: string;
  private readonly folders = new Set<string>();
  /** From the root. */
  private touched = new Set<string>();
  private ignored: Survey["ignored"];
  private costMs = 0;
  private trustedUntil = 0;

  constructor(
    private watcher: Watcher | undefined,
    private readonly project: Project,
    private readonly root: string,
    private readonly scope: string,
  ) {
    this.stamp = this.currentStamp();
  }

  add(folder: string): void {
    const path = folder.replace(/\/$/, "");
    try {
      if (this.folders.add(path).size > FOLDER_LIMIT) this.close();
      this.watcher?.add(path);
    } catch {
      this.close();
    }
  }

  /** Call when the survey has ended. Returns the call to make once its changes are in the index. */
  surveyed({ ignored }: Survey): () => void {
    this.ignored = ignored;
    this.costMs = performance.now() - this.startedAt;
    return this.distrusted(performance.now() + SURVEY_LIFETIME * this.costMs);
  }

  /** Takes in the events up to this moment. False where only a survey can tell what has changed. */
  async catchUp(scope: string): Promise<boolean> {
    const events = await this.watcher?.changes(this.costMs);
    if (typeof events !== "object") this.close();
    else
      for (const whole of events) {
        const path = whole.slice(this.root.length + 1);
        if (this.folders.has(whole) || GIT_SETTINGS.test(path) || this.touched.size > TOUCHED_LIMIT) this.close();
        else if (!this.ignored?.has(path)) this.touched.add(path);
      }
    const isTrusted = this.watcher !== undefined && performance.now() < this.trustedUntil;
    return isTrusted && scope === this.scope && this.currentStamp() === this.stamp;
  }

  get isQuiet(): boolean {
    return this.touched.size === 0 && this.trustedUntil > 0;
  }

  /** The files that have had an event, and the call to make once they are in the index. */
  takeTouched(): [paths: string[], done: () => void] {
    const paths = [...this.touched];
    this.touched = new Set();
    return [paths, this.distrusted(this.trustedUntil)];
  }

  private distrusted(until: number): () => void {
    this.trustedUntil = 0;
    return () => {
      this.trustedUntil = until;
    };
  }

  close(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }

  /** What decides the set of files from outside the root. */
  private currentStamp(): string {
    const { root, gitDir, commonDir } = this.project;
    return (
      fileIdentity(this.root) +
      stampOf(gitDir ? [`${gitDir}/index`, `${commonDir}/info/exclude`, `${root}/.gitignore`] : [])
    );
  }
}

export class Watches {
  private readonly watches = new Map<string, Watch>();

  /** Takes the place of the key's earlier watch. */
  async begin(key: string, project: Project, root: string, scope: string): Promise<Watch> {
    const watcher = await openWatcher(root, markersDir(project)).catch(() => undefined);
    for (const old of [key, ...[...this.watches.keys()].slice(0, -WATCHES_KEPT)]) this.end(old);
    return this.watches.getOrInsert(key, new Watch(watcher, project, root, scope));
  }

  end(key: string): void {
    this.watches.get(key)?.close();
    this.watches.delete(key);
  }

  /** Undefined where a survey is needed. `scope` is whatever else decides which files are the corpus's. */
  async current(key: string, scope: string): Promise<Watch | undefined> {
    const watch = this.watches.get(key);
    return (await watch?.catchUp(scope)) ? watch : undefined;
  }

  close(): void {
    for (const key of this.watches.keys()) this.end(key);
  }
}

export const openWatches = (): Watches => new Watches();
