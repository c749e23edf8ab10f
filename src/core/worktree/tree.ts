// The content of a worktree at one moment, file by file, whatever is staged or committed. Git's index gives the id of
// every file that matches it, so only the others are read.

import { sha256 } from "../base/digest.ts";
import type { Scope } from "../base/globs.ts";
import { matcherOf } from "../base/globs.ts";
import { Blobs } from "./blobs.ts";
import type { FileChange } from "./change.ts";
import type { Index, Listing } from "./listing.ts";
import { type Files, GITLINK, versionsBefore } from "./listing.ts";
import { builtTimes, type LocalFile, localFiles, type Start, startsOf } from "./local-files.ts";
import type { Version } from "./status.ts";
import { textAt } from "./texts.ts";
import type { Worktree } from "./worktree.ts";

/** A state of the files, small enough to store. */
export interface Snapshot {
  head: string | null;
  /** Those that differ from that commit. */
  dirty: Record<string, Version>;
}

/** The untracked files to leave out of a tree. Equal keys stand for equal tests. */
export interface Omission {
  key: string;
  /** Globs for those that are no local files either. */
  outputs: string[];
  has(path: string): boolean;
}

type Test = (path: string, version: string) => boolean;

/** What is worked out once for a listing, and then only corrected for the files that have changed since. */
interface Base {
  versions: Map<string, Version>;
  sums: Map<string, bigint>;
  selections: Map<string, string[]>;
}

const NOTHING_OMITTED: Omission = { key: "", outputs: [], has: () => false };
const WHOLE: Scope = { on: [], ignore: [] };
const SUM_PREFIX = "s";
const SUMS_KEPT = 500;

/** By scope. An index outlasts many listings. */
const indexSums = new WeakMap<Index, Map<string, bigint>>();

const bases = new WeakMap<Listing, { key: string; base: Base }>();

/** A digest is the sum of these, so that one changed file costs one more. */
function termOf(path: string, version: string): bigint {
  const line = `${version} ${path}`;
  return (Bun.hash.xxHash64(line) << 64n) + Bun.hash.xxHash64(line, 1n);
}

function remembered(sums: Map<string, bigint>, key: string, make: () => bigint): bigint {
  if (sums.size > SUMS_KEPT) sums.clear();
  return sums.getOrInsertComputed(key, make);
}

export class Tree {
  readonly head: string | null;

  private constructor(
    readonly worktree: Worktree,
    readonly files: Files,
    private readonly base: Base,
    private readonly recent: Map<string, Version>,
    private readonly outputs: string[],
    private readonly submodules: Map<string, Tree>,
  ) {
    this.head = files.listing.head;
  }

  /** `known` spares a look that has just been taken. */
  static async of(
    worktree: Worktree,
    omissionFor = (_: Files): Omission => NOTHING_OMITTED,
    known?: Files,
  ): Promise<Tree> {
    const from = (files: Files): Promise<Tree> => Tree.from(worktree, files, omissionFor(files));
    // A file that goes while git reads it fails that look, and not the next.
    return from(known ?? (await worktree.current())).catch(async () => from(await worktree.current()));
  }

  private static async from(worktree: Worktree, files: Files, omitted: Omission): Promise<Tree> {
    const { listing } = files;
    const isWanted = (path: string): boolean => files.indexedAt(path) !== null || !omitted.has(path);
    let cached = bases.get(listing);
    if (cached?.key !== omitted.key) {
      // Those that have changed again are laid over it by this tree, and by every later one.
      const paths = [...listing.differing.keys()].filter((path) => !files.recent.has(path) && isWanted(path));
      const versions = await worktree.versionsOf(files, paths);
      cached = { key: omitted.key, base: { versions, sums: new Map(), selections: new Map() } };
      bases.set(listing, cached);
    }
    const recent = new Map([
      ...files.recent.keys().map((path) => [path, files.indexedAt(path)] as const),
      ...(await worktree.versionsOf(files, [...files.recent.keys()].filter(isWanted))),
    ]);
    const submodules = new Map<string, Tree>();
    for (const path of listing.index.submodules()) {
      const submodule = await worktree.submodule(path);
      const tree = submodule && (await Tree.of(submodule));
      const version = tree && `${GITLINK} ${tree.snapshotWithin(0) ? tree.head : tree.digest(WHOLE)}`;
      recent.set(path, version ?? `${files.indexedAt(path)} absent`);
      if (tree) submodules.set(path, tree);
    }
    return new Tree(worktree, files, cached.base, recent, omitted.outputs, submodules);
  }

  get root(): string {
    return this.worktree.root;
  }

  has(path: string): boolean {
    return this.at(path) !== null;
  }

  /** The files that pass a test, of which `key` is the name. The same list is returned for as long as it holds. */
  select(key: string, test: Test): string[] {
    const selected = this.base.selections.getOrInsertComputed(key, () => [
      ...this.baseEntries().flatMap(([path, version]) => (test(path, version) ? [path] : [])),
    ]);
    const passes = (path: string, version: Version): boolean => version !== null && test(path, version);
    const moved = [...this.recent].filter(([path, now]) => passes(path, now) !== passes(path, this.baseAt(path)));
    if (moved.length === 0) return selected;
    return [...new Set(selected).symmetricDifference(new Set(moved.map(([path]) => path)))];
  }

  paths(): string[] {
    return this.select("all", () => true);
  }

  isEmpty(scope: Scope): boolean {
    return this.sum(scope) === 0n;
  }

  digest(scope: Scope): string {
    return SUM_PREFIX + BigInt.asUintN(128, this.sum(scope)).toString(16).padStart(32, "0");
  }

  /** Ledgers also hold digests of an earlier form: SHA-256 over the sorted files. */
  hasDigest(scope: Scope, digest: string): boolean {
    if (digest.startsWith(SUM_PREFIX)) return digest === this.digest(scope);
    const sorted = this.sortedDigests.getOrInsertComputed(JSON.stringify(scope), () => {
      const paths = this.paths().filter(matcherOf(scope)).sort();
      return sha256(paths.map((path) => `${this.at(path)} ${path}`).join("\0")).slice(0, 32);
    });
    return digest === sorted;
  }

  private readonly sortedDigests = new Map<string, string>();

  get snapshot(): Snapshot {
    return this.snapshotWithin(Number.POSITIVE_INFINITY) as Snapshot;
  }

  /** Undefined where more files than that differ from the commit. */
  snapshotWithin(limit: number): Snapshot | undefined {
    const dirty = new Map<string, Version>();
    for (const path of this.uncommittedPaths())
      if (this.at(path) !== this.files.committedAt(path) && dirty.set(path, this.at(path)).size > limit)
        return undefined;
    return { head: this.head, dirty: Object.fromEntries(dirty) };
  }

  /** Throws if git no longer has the snapshot's commit. The text from before is known only where git has that too. */
  changedSince({ head, dirty }: Snapshot): FileChange[] {
    const then = new Map([
      ...this.uncommittedPaths().map((path) => [path, this.files.committedAt(path)] as const),
      ...versionsBefore(this.root, head, this.head),
      ...Object.entries(dirty),
    ]);
    const blobs = new Blobs(this.root);
    return [...then]
      .filter(([path, version]) => version !== this.at(path))
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([path, version]): FileChange => {
        const [mode = "", id = ""] = Object.hasOwn(dirty, path) ? [] : (version?.split(" ") ?? []);
        return {
          path,
          existed: version !== null,
          exists: this.has(path),
          before: blobs.textOf(mode, id, path),
          after: () => textAt(`${this.root}/${path}`),
        };
      });
  }

  /** Its files in a scope that were written after a time, even if they were changed back. */
  writtenSince(time: number, scope: Scope): Promise<string[]> {
    const isInScope = matcherOf(scope);
    return this.worktree.writtenSince(time, this.files, (path) => isInScope(path) && this.has(path));
  }

  /** What no commit would hold, and so is in no digest. It is read when it is first asked for. */
  localFiles(given: Scope): Map<string, LocalFile> {
    const scope = this.withoutOutputs(given);
    return this.local.getOrInsertComputed(JSON.stringify(scope), () =>
      localFiles(this.worktree.project, this.starts(), scope),
    );
  }

  /** Reads them anew while git takes a later look, which gets them if it finds them in the same places. */
  async readAheadFor(looking: Promise<Tree>, given: Scope): Promise<Tree> {
    const [scope, starts] = [this.withoutOutputs(given), this.starts()];
    const found = localFiles(this.worktree.project, starts, scope);
    const later = await looking;
    if (Bun.deepEquals(starts, later.starts())) later.local.set(JSON.stringify(scope), found);
    return later;
  }

  private readonly local = new Map<string, Map<string, LocalFile>>();

  private withoutOutputs({ on, ignore }: Scope): Scope {
    return { on, ignore: [...ignore, ...this.outputs] };
  }

  /** Whether the ignored output of some build was last written between two times. */
  wasBuiltBetween(from: number, to: number): boolean {
    return builtTimes(this.root, this.starts()).some((time) => time > from && time < to);
  }

  private starts(): Start[] {
    const inner = [...this.submodules].flatMap(([folder, tree]) =>
      tree.starts().map(([path, kind]): Start => [`${folder}/${path}`, kind]),
    );
    return [...startsOf(this.root, this.files), ...inner];
  }

  private baseAt(path: string): Version {
    const { versions } = this.base;
    return versions.has(path) ? (versions.get(path) as Version) : this.files.indexedAt(path);
  }

  private at(path: string): Version {
    return this.recent.has(path) ? (this.recent.get(path) as Version) : this.baseAt(path);
  }

  private *baseEntries(): Generator<[string, string]> {
    const { versions } = this.base;
    for (const entry of this.files.listing.index.versions()) if (!versions.has(entry[0])) yield entry;
    for (const [path, version] of versions) if (version !== null) yield [path, version];
  }

  private *uncommittedPaths(): Generator<string> {
    yield* this.files.listing.committed.keys();
    yield* this.base.versions.keys();
    yield* this.recent.keys();
  }

  private sum(scope: Scope): bigint {
    const isInScope = matcherOf(scope);
    const term = (path: string, version: Version): bigint =>
      version !== null && isInScope(path) ? termOf(path, version) : 0n;
    const [{ index }, key] = [this.files.listing, JSON.stringify(scope)];
    const indexed = (): bigint => {
      let sum = 0n;
      index.versions().forEach((version, path) => {
        sum += term(path, version);
      });
      return sum;
    };
    let sum = remembered(this.base.sums, key, () =>
      this.base.versions
        .entries()
        .reduce(
          (all, [path, version]) => all + term(path, version) - term(path, this.files.indexedAt(path)),
          remembered(indexSums.getOrInsert(index, new Map()), key, indexed),
        ),
    );
    for (const [path, version] of this.recent) sum += term(path, version) - term(path, this.baseAt(path));
    return sum;
  }
}
