// The files of a worktree that git could not bring back.

import { isDisposable, isOtherWorktree } from "../../core/worktree/disposable.ts";
import { toolFoldersIn } from "../../core/worktree/leftovers.ts";
import type { DiskState, Files, Listing } from "../../core/worktree/listing.ts";
import type { Worktree } from "../../core/worktree/worktree.ts";
import { IgnoredFiles, type Signatures, TOO_MANY } from "./ignored-files.ts";
import { FILE_LIMIT } from "./limits.ts";

/** The deepest folders that hold too many of these paths, so that the work beside them is still kept. */
function crowdedAmong(paths: string[], folder = ""): string[] {
  if (paths.length <= FILE_LIMIT) return [];
  const inner = Map.groupBy(paths, (path) => path.slice(0, path.indexOf("/", folder.length) + 1))
    .entries()
    .flatMap(([child, own]) => (child ? crowdedAmong(own, child) : []))
    .toArray();
  return folder && paths.filter((path) => !isInAny(inner, path)).length > FILE_LIMIT ? [folder] : inner;
}

const isInAny = (folders: string[], path: string): boolean => folders.some((folder) => path.startsWith(folder));

interface Listed {
  work: Signatures;
  /** The folders with too many untracked files. */
  crowded: string[];
}

const ofListings = new WeakMap<Listing, Listed>();

/** A staged file is work too, and its version in the index stands for its signature. */
function changedIn(root: string, files: Files): Signatures {
  const { listing } = files;
  const toolFolderOf = toolFoldersIn(root);
  const isUntracked = (path: string): boolean => files.indexedAt(path) === null;
  const isWork = (path: string): boolean => !(isDisposable(path, false) || toolFolderOf(path)) || !isUntracked(path);
  const enter = ({ work, crowded }: Listed, path: string, state: DiskState | undefined): void => {
    if (isInAny(crowded, path) && isUntracked(path)) return;
    const signature = state ? isWork(path) && state.signature : listing.committed.has(path) && files.indexedAt(path);
    if (signature && !(!state && listing.index.submodules().has(path))) work.set(path, signature);
    else work.delete(path);
  };
  const listed = ofListings.getOrInsertComputed(listing, () => {
    const many = listing.differing.size > FILE_LIMIT ? [...listing.differing.keys()] : [];
    const crowded = crowdedAmong(many.filter((path) => isUntracked(path) && isWork(path)));
    const fresh: Listed = { work: new Map(crowded.map((folder) => [folder, TOO_MANY])), crowded };
    for (const path of listing.committed.keys()) enter(fresh, path, undefined);
    for (const [path, state] of listing.differing) enter(fresh, path, state);
    return fresh;
  });
  const now = { ...listed, work: new Map(listed.work) };
  for (const [path, state] of files.recent) enter(now, path, state);
  return now.work;
}

export class Work {
  private readonly ignored: IgnoredFiles;
  private readonly inner = new Map<string, Work>();
  private last: { sources: unknown[]; all: Signatures } = { sources: [], all: new Map() };

  constructor(
    private readonly worktree: Worktree,
    private readonly isWatched: boolean,
  ) {
    this.ignored = new IgnoredFiles(worktree.project, isWatched);
  }

  /** With that of submodules and nested clones. It is the same map for as long as nothing has changed. */
  async current(files: Files): Promise<Signatures> {
    const [ignored, inner] = await Promise.all([this.ignored.current(files), this.innerWork(files)]);
    const sources = [files, ignored, ...inner.flat()];
    if (sources.length === this.last.sources.length && sources.every((one, at) => one === this.last.sources[at]))
      return this.last.all;
    const all = changedIn(this.worktree.root, files);
    for (const [folder, own] of inner) for (const [path, signature] of own) all.set(`${folder}/${path}`, signature);
    for (const [path, signature] of ignored) all.set(path, signature);
    this.last = { sources, all };
    return all;
  }

  close(): void {
    this.ignored.close();
    for (const work of this.inner.values()) work.close();
  }

  private async innerWork({ listing, unlisted }: Files): Promise<[string, Signatures][]> {
    const { root, project } = this.worktree;
    const nested = unlisted
      .entries()
      .flatMap(([path, kind]) => (kind === "nested" && !isDisposable(path, false) ? [path.slice(0, -1)] : []))
      .filter((path) => !isOtherWorktree(`${root}/${path}`, project));
    const workAt = async (path: string): Promise<[string, Signatures][]> => {
      const worktree = await this.worktree.submodule(path);
      if (!worktree) return [];
      const work = this.inner.getOrInsertComputed(path, () => new Work(worktree, this.isWatched));
      return [[path, await work.current(await worktree.current())]];
    };
    // A broken one must not cost the rest their checkpoint.
    const looks = [...listing.index.submodules(), ...nested].map((path) => workAt(path).catch(() => []));
    return (await Promise.all(looks)).flat();
  }
}
