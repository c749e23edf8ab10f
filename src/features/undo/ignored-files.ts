// A worktree's ignored files that are someone's work. Git does not list them, so they are walked, and in the service
// watched, so that a look reads only what has changed.

import { pauseAt } from "../../core/base/pause.ts";
import type { Project } from "../../core/project/project.ts";
import { entriesIn, kindOf, statOf } from "../../core/shell/disk.ts";
import { isDisposable, isToolsFolder } from "../../core/worktree/disposable.ts";
import { type Files, folderOf, stateOf } from "../../core/worktree/listing.ts";
import { openWatcher } from "../../core/worktree/open-watcher.ts";
import { markersDir } from "../../core/worktree/places.ts";
import type { Watcher } from "../../core/worktree/watcher.ts";
import { FILE_LIMIT } from "./limits.ts";

/** By path, a text that differs once the file may have changed. */
export type Signatures = Map<string, string>;

/** The signature of a folder that has too many files. */
export const TOO_MANY = "too many";

/** A write through mapped memory sends no event. */
const WATCH_TRUSTED_MS = 10 * 60_000;
const EVENT_PATIENCE_MS = 100;

function* foldersAbove(path: string): Generator<string> {
  for (let folder = folderOf(path); folder !== ""; folder = folderOf(folder)) yield folder;
}

export class IgnoredFiles {
  /** By each path that git names as ignored, the files at it or under it. */
  private found = new Map<string, Signatures>();
  private all: Signatures = new Map();
  private listed: { unlisted: Files["unlisted"]; tops: Set<string>; above: Set<string> } | undefined;
  private watcher: Watcher | undefined;
  private watchedSince = 0;

  constructor(
    private readonly project: Project,
    private readonly isWatched: boolean,
  ) {}

  /** The same map for as long as nothing in it changes. */
  async current({ unlisted }: Files): Promise<Signatures> {
    if (this.listed?.unlisted !== unlisted) {
      const tops = this.topsAmong(unlisted);
      this.listed = { unlisted, tops, above: new Set(tops.values().flatMap(foldersAbove)) };
    }
    const { tops, above } = this.listed;
    let hasChanged = tops.size > 0 && (await this.takeEvents(tops, above));
    for (const top of this.found.keys()) if (!tops.has(top)) hasChanged = this.found.delete(top);
    for (const top of tops) {
      if (this.found.has(top)) continue;
      this.found.set(top, await this.walk(top));
      hasChanged = true;
    }
    if (hasChanged) this.all = new Map(this.found.values().flatMap((files) => files.entries()));
    return this.all;
  }

  close(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }

  private whole(path: string): string {
    return path ? `${this.project.root}/${path}` : this.project.root;
  }

  private topsAmong(unlisted: Files["unlisted"]): Set<string> {
    const known = new Map<string, boolean>();
    // Git names what is in a folder that ignores itself, as a virtual environment does.
    const isTools = (folder: string): boolean =>
      known.getOrInsertComputed(folder, () => isToolsFolder(this.whole(folder), this.project));
    const tops = unlisted
      .entries()
      .filter(([path, kind]) => kind === "ignored" && !isDisposable(path, true))
      .map(([path]) => path.replace(/\/$/, ""));
    return new Set(tops.filter((path) => !foldersAbove(path).some(isTools)));
  }

  /** Forgets what must be walked again. True if anything has changed. */
  private async takeEvents(tops: Set<string>, above: Set<string>): Promise<boolean> {
    const isTrusted = Date.now() - this.watchedSince < WATCH_TRUSTED_MS;
    const events = isTrusted ? await this.watcher?.changes(EVENT_PATIENCE_MS) : "lost";
    const paths = typeof events === "object" && [...events].map((path) => path.slice(this.project.root.length + 1));
    if (!paths || paths.some((path) => above.has(path))) {
      this.found.clear();
      if (events === "lost" && this.isWatched) {
        this.close();
        this.watchedSince = Date.now();
        this.watcher = await openWatcher(this.project.root, markersDir(this.project)).catch(() => undefined);
      }
      return true;
    }
    let hasChanged = false;
    for (const path of paths) {
      const top = tops.has(path) ? path : foldersAbove(path).find((folder) => tops.has(folder));
      const files = top === undefined ? undefined : this.found.get(top);
      if (top === undefined || !files) continue;
      const isPassedOver = files.has(`${top}/`) && path !== top && (files.size === 1 || folderOf(path) !== top);
      if (isPassedOver) continue;
      if (files.has(path) && kindOf(this.whole(path)) === "file") files.set(path, stateOf(this.whole(path)).signature);
      else this.found.delete(top);
      hasChanged = true;
    }
    return hasChanged;
  }

  /** Without the watch, every look walks. */
  private watch(folder: string): void {
    try {
      this.watcher?.add(this.whole(folder));
    } catch {
      this.close();
    }
  }

  private async walk(top: string): Promise<Signatures> {
    for (const folder of ["", ...foldersAbove(top)]) this.watch(folder);
    const [folders, files]: [string[], string[]] = statOf(this.whole(top))?.isDirectory() ? [[top], []] : [[], [top]];
    const found: Signatures = new Map();
    for (const [at, folder] of folders.entries()) {
      this.watch(folder);
      if (isToolsFolder(this.whole(folder), this.project)) continue;
      for (const entry of entriesIn(this.whole(folder))) {
        const path = `${folder}/${entry.name}`;
        if (!entry.isDirectory()) {
          if (!isDisposable(path, false)) files.push(path);
        } else if (entry.name !== ".git" && !isDisposable(`${path}/`, true)) folders.push(path);
        if (folders.length + files.length > FILE_LIMIT) break;
      }
      if (folders.length + files.length > FILE_LIMIT) {
        // Those directly in it are still kept, such as a database beside a folder of uploads.
        files.length = at > 0 ? files.findLastIndex((path) => folderOf(path) === top) + 1 : 0;
        found.set(`${top}/`, TOO_MANY);
        break;
      }
      await pauseAt(10 * at + 9);
    }
    for (const [at, path] of files.entries()) {
      const { signature } = stateOf(this.whole(path));
      if (signature) found.set(path, signature);
      await pauseAt(at);
    }
    return found;
  }
}
