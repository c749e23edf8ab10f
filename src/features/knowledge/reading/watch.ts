// Lets the service know that nothing has changed without looking at every file. A corpus may lie outside any worktree,
// or hold what git ignores, so the folders that are watched are those that its survey went through.

import { fileIdentity } from "../../../core/base/files.ts";
import type { Project } from "../../../core/project/project.ts";
import { stampOf } from "../../../core/worktree/git-stamps.ts";
import { openWatcher } from "../../../core/worktree/open-watcher.ts";
import { markersDir } from "../../../core/worktree/places.ts";
import type { Watcher } from "../../../core/worktree/watcher.ts";

/** Leaves most of a small inotify allowance to editors. */
const FOLDER_LIMIT = 4096;
const WATCHES_KEPT = 32;
/** Some changes send no event. A survey is repeated once it is this many times its cost old. */
const SURVEY_LIFETIME = 200;

/** A corpus's folders, as of one survey. */
export class Watch {
  private readonly startedAt = performance.now();
  private readonly stamp: string;
  private folderCount = 0;
  private costMs = 0;
  private trustedUntil = 0;

  constructor(
    private watcher: Watcher | undefined,
    private readonly project: Project,
    private readonly root: string,
    readonly scope: string,
  ) {
    this.stamp = this.currentStamp();
  }

  add(folder: string): void {
    try {
      if (++this.folderCount > FOLDER_LIMIT) this.close();
      this.watcher?.add(folder.replace(/\/$/, ""));
    } catch {
      this.close();
    }
  }

  /** Call when the survey has ended. Returns the call to make once its changes are in the index. */
  surveyed(): () => void {
    this.costMs = performance.now() - this.startedAt;
    const until = performance.now() + SURVEY_LIFETIME * this.costMs;
    return () => {
      this.trustedUntil = until;
    };
  }

  /** Whether nothing has changed up to this moment. */
  async isQuiet(): Promise<boolean> {
    const changes = await this.watcher?.changes(this.costMs);
    if (typeof changes !== "object" || changes.size > 0) this.close();
    return this.watcher !== undefined && performance.now() < this.trustedUntil && this.currentStamp() === this.stamp;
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

  async isQuiet(key: string, scope: string): Promise<boolean> {
    const watch = this.watches.get(key);
    return watch?.scope === scope && (await watch.isQuiet());
  }

  close(): void {
    for (const key of this.watches.keys()) this.end(key);
  }
}

export const openWatches = (): Watches => new Watches();
