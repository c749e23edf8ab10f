// What git says of a worktree at one moment.

import { settledSignature, signatureOf } from "../base/files.ts";
import { once } from "../base/once.ts";
import { pauseAt } from "../base/pause.ts";
import { fieldsOf, git, SLOW } from "../project/git.ts";
import { emptyTree } from "../project/revisions.ts";
import { statOf } from "../shell/disk.ts";
import type { Version } from "./status.ts";
import { gitStatusLater, versionOf } from "./status.ts";
import { isMisnamed } from "./texts.ts";

/** A file that may differ from git's index. */
export interface DiskState {
  /** Empty for no file. That of a file too new to go by is equal to no other. */
  signature: string;
  /** As git writes it. */
  mode: string;
  size: number;
}

export type Git = (args: string[], input?: string) => Promise<string>;

export const GITLINK = "160000";

export const NO_FILE: DiskState = { signature: "", mode: "000000", size: 0 };

export function stateOf(path: string, stats = statOf(path)): DiskState {
  // With no way to read it, it never matches an earlier state.
  if (!stats && isMisnamed(path)) return { signature: crypto.randomUUID(), mode: "000001", size: 0 };
  if (!stats?.isFile() && !stats?.isSymbolicLink()) return NO_FILE;
  return {
    signature: settledSignature(stats) || `${signatureOf(stats)}~${Math.random()}`,
    mode: stats.isSymbolicLink() ? "120000" : stats.mode & 0o100 ? "100755" : "100644",
    size: stats.size,
  };
}

/** Git's index, which is parsed only when a file in it is asked after. */
export class Index {
  constructor(private readonly text: string) {}

  static async read(run: Git): Promise<Index> {
    return new Index(await run(["ls-files", "-z", "--stage", "-v"]));
  }

  readonly versions = once(() => {
    const versions = new Map<string, string>();
    for (const entry of fieldsOf(this.text)) {
      const tab = entry.indexOf("\t");
      versions.set(entry.slice(tab + 1), entry.slice(2, tab - 2));
    }
    return versions;
  });

  readonly folders = once(() => {
    const folders = new Set([""]);
    for (const path of this.versions().keys())
      for (let folder = folderOf(path); !folders.has(folder); folder = folderOf(folder)) folders.add(folder);
    return folders;
  });

  /** The files that git has been told not to look at. */
  readonly assumed = once(() => this.pathsMarked(/\0[a-z] \d+ \w+ \d\t([^\0]*)/g));

  /** Those that a sparse checkout leaves out, which is no deletion. */
  readonly skipped = once(() => this.pathsMarked(/\0[Ss] \d+ \w+ \d\t([^\0]*)/g));

  readonly submodules = once(() => this.pathsMarked(/\0. 160000 \w+ \d\t([^\0]*)/g));

  readonly links = once(() => this.pathsMarked(/\0. 120000 \w+ \d\t([^\0]*)/g));

  private pathsMarked(entry: RegExp): Set<string> {
    return new Set(`\0${this.text}`.matchAll(entry).map(([, path]) => path as string));
  }
}

export const folderOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));

/** Why git does not list what is at a path: it is ignored, or it is another repository or worktree. */
export type Unlisted = "ignored" | "nested";

export interface Listing {
  head: string | null;
  index: Index;
  /** For the files that the index does not have as the last commit has them, what that commit has. */
  committed: Map<string, Version>;
  /** Untracked files, and those that may differ from the index. Tracked ones come first. */
  differing: Map<string, DiskState>;
  /** A folder's path ends in a slash, and stands for all in it. */
  unlisted: Map<string, Unlisted>;
}

export async function listingOf(root: string, run: Git, indexed: Promise<Index>): Promise<Listing> {
  const [index, { head, entries }] = await Promise.all([
    indexed,
    gitStatusLater(run, { submodules: "dirty", withIgnored: true }),
  ]);
  const listing: Listing = { head, index, committed: new Map(), differing: new Map(), unlisted: new Map() };
  const read = (path: string): void => {
    if (index.submodules().has(path)) return;
    const state = stateOf(`${root}/${path}`);
    if (state !== NO_FILE || !index.skipped().has(path)) listing.differing.set(path, state);
  };
  for (const path of [...index.assumed(), ...index.skipped()]) read(path);
  for (const [at, { path, kind, staged, unstaged, committed }] of entries.entries()) {
    if (staged !== "." || unstaged === "A") listing.committed.set(path, committed);
    if (kind === "ignored" || path.endsWith("/")) listing.unlisted.set(path, kind === "ignored" ? kind : "nested");
    else if (kind !== "tracked" || unstaged !== ".") read(path);
    await pauseAt(at);
  }
  return listing;
}

/** A listing, with what has happened to files since. Neither part is ever changed. */
export class Files {
  constructor(
    readonly listing: Listing,
    /** Undefined for a file that is now as the index has it. */
    readonly recent = new Map<string, DiskState | undefined>(),
    /** The listing's, and those that have come since. Some may be gone. */
    readonly unlisted = listing.unlisted,
  ) {}

  /** Undefined for a file that is as the index has it, and for an ignored one. */
  stateAt(path: string): DiskState | undefined {
    return (this.recent.has(path) ? this.recent : this.listing.differing).get(path);
  }

  indexedAt(path: string): Version {
    return this.listing.index.versions().get(path) ?? null;
  }

  committedAt(path: string): Version {
    const { committed } = this.listing;
    return committed.has(path) ? (committed.get(path) as Version) : this.indexedAt(path);
  }

  /** Every path that git tracks or would offer to. A few may come twice, or be gone. */
  *paths(): Generator<string> {
    yield* this.listing.index.versions().keys();
    yield* this.listing.differing.keys();
    yield* this.recent.keys();
  }

  with(states: Map<string, DiskState | undefined>): Files {
    const recent = new Map([...this.recent, ...states]);
    for (const [path, state] of states) if (!state && !this.listing.differing.has(path)) recent.delete(path);
    if (recent.size <= RECENT_LIMIT) return new Files(this.listing, recent, this.unlisted);
    const differing = new Map(this.listing.differing);
    for (const [path, state] of recent)
      if (state) differing.set(path, state);
      else differing.delete(path);
    return new Files({ ...this.listing, differing, unlisted: this.unlisted });
  }

  withUnlisted(seen: Map<string, Unlisted>): Files {
    const isKnown = seen.entries().every(([path, kind]) => this.unlisted.get(path) === kind);
    return isKnown ? this : new Files(this.listing, this.recent, new Map([...this.unlisted, ...seen]));
  }
}

/** Work that is repeated at each call grows with this, and all else is done once for a listing. */
const RECENT_LIMIT = 200;

/** What an earlier commit has of the files that differ in a later one. */
export function versionsBefore(root: string, from: string | null, to: string | null): Map<string, Version> {
  const versions = new Map<string, Version>();
  if (from === to) return versions;
  const trees = [from, to].map((commit) => commit ?? emptyTree(root));
  const flags = ["-r", "-z", "--raw", "--no-abbrev", "--no-renames"];
  const fields = fieldsOf(git(root, ["diff-tree", ...flags, ...trees], SLOW).stdout);
  for (let at = 0; at < fields.length; at += 2) {
    const [mode, , id] = (fields[at] as string).slice(1).split(" ");
    versions.set(fields[at + 1] as string, versionOf(mode, id));
  }
  return versions;
}
