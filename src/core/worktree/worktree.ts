// The one view of a worktree's files. In the service a watcher keeps it current. The watcher is only a cache: without
// one, and on any doubt, git is asked.

import { codeOf, Failure } from "../base/failure.ts";
import { once } from "../base/once.ts";
import { pauseAt } from "../base/pause.ts";
import { fieldsOf, git, gitLater, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { findProject } from "../project/project.ts";
import { ensureState } from "../project/state.ts";
import { kindOf, statOf } from "../shell/disk.ts";
import { BlobIds } from "./blob-ids.ts";
import { indexPath, positionStamp, settingsFiles, settingsStamp, stampOf } from "./git-stamps.ts";
import type { DiskState, Git } from "./listing.ts";
import { Files, Index, listingOf, NO_FILE, stateOf } from "./listing.ts";
import type { openWatcher } from "./open-watcher.ts";
import { markersDir } from "./places.ts";
import type { Version } from "./status.ts";
import { WatchedFolders } from "./watched-folders.ts";

/** A few writes send no event, as through a hard link elsewhere. */
const WATCH_TRUSTED_MS = 10 * 60_000;
const TOUCHED_LIMIT = 100_000;

interface Watch {
  folders: WatchedFolders;
  since: number;
  settingsFiles: string[];
  settings: string;
  /** The files that have had an event, each with the time at which that was noticed. */
  touched: Map<string, number>;
  /** Events are still on their way. */
  isBehind?: boolean;
}

export type OpenWatcher = typeof openWatcher;

export class Worktree {
  readonly root: string;
  private readonly ids: BlobIds;
  private readonly submodules = new Map<string, Worktree>();
  private files: Files | undefined;
  private position: string | undefined;
  private index: { stamp: string; read: Promise<Index> } | undefined;
  private watch: Watch | undefined;
  private noWatchUntil = 0;
  private listingMs = 0;
  private underWay: Promise<unknown> | undefined;
  private ahead: Promise<Files> | undefined;
  private next: Promise<Files> | undefined;

  constructor(
    readonly project: Project,
    private openWatcher?: OpenWatcher,
  ) {
    this.root = project.root;
    this.ids = new BlobIds(project, this.git);
  }

  /** Outside git, an empty repository in the state lets git list the files and mind .gitignore. */
  private readonly gitDirs = once(() => {
    const { root, gitDir, commonDir, stateDir } = this.project;
    if (gitDir && commonDir) return { gitDir, commonDir, args: [] };
    const loose = `${stateDir}/loose.git`;
    ensureState(this.project);
    if (!kindOf(`${loose}/HEAD`)) git(root, ["init", "--quiet", "--bare", "--template=", loose]);
    return { gitDir: loose, commonDir: loose, args: [`--git-dir=${loose}`, `--work-tree=${root}`] };
  });

  private readonly git: Git = (args, input) =>
    gitLater(this.root, [...this.gitDirs().args, ...args], { ...SLOW, input });

  /** The files as they are now. Callers that come while a look is under way share the next one. */
  current(): Promise<Files> {
    const { ahead, underWay } = this;
    this.ahead = undefined;
    if (ahead) return ahead;
    if (!underWay && !this.next) return this.look();
    this.next ??= underWay?.then(() => this.look());
    return this.next as Promise<Files>;
  }

  /** Takes the next look now, for a command that is about to ask for it. */
  lookAhead(): void {
    this.ahead = this.current();
  }

  versionsOf(files: Files, paths: string[]): Promise<Map<string, Version>> {
    const states = paths.flatMap((path): [string, DiskState][] => {
      const state = files.stateAt(path);
      return state ? [[path, state]] : [];
    });
    return this.ids.versionsOf(states, files.listing.head?.length === 64);
  }

  /** The files that were written after a time, even if they hold what they held. No write can hide its change time. */
  async writtenSince(time: number, files: Files, isWanted: (path: string) => boolean): Promise<string[]> {
    const { watch } = this;
    const paths =
      watch && !watch.isBehind && watch.since <= time
        ? watch.touched.entries().flatMap(([path, noticedAt]) => (noticedAt >= time ? [path] : []))
        : await this.mayBeWrittenSince(time, files);
    const written = new Set<string>();
    for (const [at, path] of [...paths.filter(isWanted)].entries()) {
      const stats = statOf(`${this.root}/${path}`);
      // One from the future was written before the clock was put back.
      if (stats && !stats.isDirectory() && stats.ctimeMs > time + 1 && stats.ctimeMs < Date.now() + 1)
        written.add(path);
      await pauseAt(at);
    }
    return [...written].sort();
  }

  /** Git compares each file's times with those in its index, far faster than they can be read here. */
  private async mayBeWrittenSince(time: number, files: Files): Promise<IteratorObject<string>> {
    const settings = ["-c", "core.trustctime=true", "-c", "core.checkStat=default"];
    const named = await this.git([...settings, "diff-files", "-z", "--name-only", "--ignore-submodules"]);
    // A newer index may hold the time of such a write, which git keeps to the second.
    const isIndexOlder = (statOf(indexPath(this.gitDirs().gitDir))?.ctimeMs ?? 0) < time - 1000;
    if (!isIndexOlder) return files.paths();
    return [...fieldsOf(named), ...files.listing.differing.keys(), ...files.recent.keys()].values();
  }

  /** Undefined for one that is not checked out. */
  async submodule(path: string): Promise<Worktree | undefined> {
    const root = `${this.root}/${path}`;
    if (!kindOf(`${root}/.git`)) return undefined;
    const project = { ...findProject(root), stateDir: this.project.stateDir };
    return this.submodules.getOrInsertComputed(path, () => new Worktree(project, this.openWatcher));
  }

  close(): void {
    this.openWatcher = undefined;
    this.forget();
    for (const submodule of this.submodules.values()) submodule.close();
  }

  private forget(): void {
    this.watch?.folders.close();
    this.watch = this.files = this.index = undefined;
  }

  /** Git is started before this returns, so that the caller can do other work meanwhile. */
  private look(): Promise<Files> {
    const files = this.refresh();
    this.next = undefined;
    this.underWay = files
      .catch(() => this.forget())
      .then(() => {
        this.underWay = undefined;
      });
    return files;
  }

  private async refresh(): Promise<Files> {
    const { gitDir, commonDir } = this.gitDirs();
    const position = this.openWatcher && positionStamp(gitDir, commonDir);
    const updated = this.watch && (await this.updated(position === this.position).catch(() => this.forget()));
    // A file that goes while git reads it fails that look, and not the next.
    this.files = updated ?? (await this.listed().catch(() => this.listed()));
    this.position = position;
    return this.files;
  }

  /** From the watcher's events. Undefined where git must be asked. */
  private async updated(isInPlace: boolean): Promise<Files | undefined> {
    const { watch, files: earlier } = this;
    if (!watch || !earlier) return undefined;
    const isTrusted =
      Date.now() - watch.since < WATCH_TRUSTED_MS &&
      watch.touched.size < TOUCHED_LIMIT &&
      watch.settings === settingsStamp(watch.settingsFiles);
    const paths = isTrusted ? await watch.folders.changes(earlier, this.listingMs) : "lost";
    if (paths === "lost") return void this.forget();
    watch.isBehind = paths === "late";
    if (paths === "late") return undefined;
    for (const path of paths) watch.touched.set(path, Date.now());
    if (!isInPlace) return undefined;
    const files = earlier.withUnlisted(watch.folders.unlisted);
    if (paths.length === 0) return files;

    const { index } = files.listing;
    const states = new Map<string, DiskState | undefined>();
    for (const [at, path] of paths.filter((one) => !index.submodules().has(one)).entries()) {
      const state = watch.folders.reaches(path) ? stateOf(`${this.root}/${path}`) : NO_FILE;
      const isNoChange = state === NO_FILE && (files.indexedAt(path) === null || index.skipped().has(path));
      states.set(path, isNoChange ? undefined : state);
      await pauseAt(at);
    }
    const tracked = paths.filter((path) => states.get(path) && files.indexedAt(path) !== null);
    for (const [path, version] of await this.versionsOf(files.with(states), tracked)) {
      const indexed = files.indexedAt(path);
      if (version === indexed) states.set(path, undefined);
      // Only git knows whether modes count here, and whether a file too large to hash has changed.
      else if (version?.slice(7) === indexed?.slice(7) || version?.startsWith("000001")) return undefined;
    }
    return files.with(states);
  }

  private async listed(): Promise<Files> {
    const stamp = stampOf([indexPath(this.gitDirs().gitDir)]);
    if (this.index?.stamp !== stamp) this.index = { stamp, read: Index.read(this.git) };
    const { read } = this.index;
    // The watch comes first, so that what git misses has an event.
    if (this.openWatcher && Date.now() > this.noWatchUntil) await this.keepWatch(await read, this.openWatcher);
    const startedAt = performance.now();
    const listing = await listingOf(this.root, this.git, read).catch((error) => {
      this.index = undefined;
      throw error;
    });
    this.listingMs = performance.now() - startedAt;
    return new Files(listing);
  }

  private async keepWatch(index: Index, open: OpenWatcher): Promise<void> {
    let folders = this.watch?.folders;
    try {
      if (folders) return await folders.cover(index);
      const files = await settingsFiles(this.root, this.gitDirs().commonDir, this.git);
      const settings = settingsStamp(files);
      const watcher = await open(this.root, markersDir(this.project));
      if (!watcher) throw new Failure("no_watch", "Its file system is shared.");
      folders = new WatchedFolders(this.root, watcher, this.git);
      await folders.cover(index);
      if (this.openWatcher)
        this.watch = { folders, since: Date.now(), settingsFiles: files, settings, touched: new Map() };
      else folders.close();
    } catch (error) {
      folders?.close();
      this.watch = undefined;
      // Any other fault is a folder that went as it was read.
      if (codeOf(error) === "no_watch") this.noWatchUntil = Date.now() + WATCH_TRUSTED_MS;
    }
  }
}
