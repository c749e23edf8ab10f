// A worktree's files at one moment, in a form that another process can hold them against later.

import { readFileSync, rmSync, utimesSync } from "node:fs";
import { namesIn, writeAtomically } from "../base/files.ts";
import type { Scope } from "../base/globs.ts";
import { covers } from "../base/globs.ts";
import { shortHash } from "../base/short-hash.ts";
import { sizeOf } from "../base/stat.ts";
import type { Project } from "../project/project.ts";
import { kindOf, statOf } from "../shell/disk.ts";
import { copyPath, hasSignature, haveSameBytes, keepCopies, keepDiffering } from "./copies.ts";
import type { Listing } from "./listing.ts";
import { type Files, GITLINK, NO_FILE, stateOf, versionsBefore } from "./listing.ts";
import { worktreeDir } from "./places.ts";
import type { Version } from "./status.ts";
import type { Worktree } from "./worktree.ts";

/** A longer listing has a file of its own, which many marks share. */
const INLINE_LIMIT = 100;
const LISTINGS_KEPT = 24;

type Pairs<Value> = [path: string, value: Value][];

/** How the files stood against a commit. */
interface StoredListing {
  head: string | null;
  /** What the index had, where that was not the commit's. */
  staged: Pairs<Version>;
  signatures: Pairs<string>;
}

export interface Mark {
  /** Or the name of its file. With none, only the files below are known. */
  listing?: StoredListing | string;
  /** Null for a file that was as the index had it. */
  signatures: Pairs<string | null>;
}

/** Where a file's earlier content is: in git under this version, or in the copy taken at this signature. */
export type Origin = { version: string } | { signature: string } | null;

export interface Difference {
  path: string;
  /** Null if there was no such file. */
  origin: Origin;
  exists: boolean;
  /** It is now as git's index has it. */
  isIndexed: boolean;
}

const listingsDir = (project: Project): string => `${worktreeDir(project)}/listings`;

const stored = new WeakMap<Listing, StoredListing | string>();

function storedForm(files: Files): StoredListing {
  const { head, committed, differing } = files.listing;
  return {
    head,
    staged: [...committed.keys()].map((path) => [path, files.indexedAt(path)]),
    signatures: [...differing].map(([path, { signature }]) => [path, signature]),
  };
}

function store(project: Project, files: Files): StoredListing | string {
  const { committed, differing } = files.listing;
  if (committed.size + differing.size <= INLINE_LIMIT) return storedForm(files);
  const [folder, text] = [listingsDir(project), JSON.stringify(storedForm(files))];
  const name = shortHash(text);
  if (sizeOf(`${folder}/${name}`) === 0) writeAtomically(`${folder}/${name}`, text, 0o600, false);
  else utimesSync(`${folder}/${name}`, new Date(), new Date());
  const byAge = namesIn(folder).map((one) => Bun.file(`${folder}/${one}`));
  for (const old of byAge.sort((a, b) => b.lastModified - a.lastModified).slice(LISTINGS_KEPT))
    rmSync(old.name as string, { force: true });
  return name;
}

/**
 * `named` files are marked and copied even if git ignores them, and are all that is marked without `files`. Of the
 * rest, those in the `kept` scopes are copied.
 */
export async function markOf(
  project: Project,
  files: Files | undefined,
  named: string[],
  kept: Scope[],
): Promise<Mark> {
  const own = new Map(
    named
      .filter((path) => kindOf(`${project.root}/${path}`) !== "folder")
      .map((path) => [path, stateOf(`${project.root}/${path}`)]),
  );
  await keepCopies(
    project,
    own.entries().filter(([path]) => kept.some((scope) => covers(scope, path))),
  );
  const signatures = [...(files?.recent ?? []), ...own].map(([path, state]): Pairs<string | null>[number] => [
    path,
    state?.signature ?? null,
  ]);
  if (!files) return { signatures };
  if (kept.length > 0) await keepDiffering(project, files, kept);
  let listing = stored.get(files.listing);
  if (!listing || (typeof listing === "string" && sizeOf(`${listingsDir(project)}/${listing}`) === 0)) {
    listing = store(project, files);
    stored.set(files.listing, listing);
  }
  return { listing, signatures };
}

/** How files were at a mark, for all that can have changed since. */
function originsAt({ listing, signatures }: Mark, project: Project, files: Files | undefined): Map<string, Origin> {
  const marked = new Map(signatures);
  const byVersion = (version: Version): Origin => (version === null ? null : { version });
  const bySignature = (signature: string): Origin => (signature ? { signature } : null);
  if (!listing || !files) return new Map([...marked].map(([path, signature]) => [path, bySignature(signature ?? "")]));

  const { head, committed, differing } = files.listing;
  const paths = [...marked.keys(), ...files.recent.keys()];
  if (typeof listing === "string" && listing === stored.get(files.listing)) {
    const signatureAt = (path: string): string | null | undefined =>
      marked.has(path) ? marked.get(path) : differing.get(path)?.signature;
    return new Map(
      paths.map((path) => {
        const signature = signatureAt(path);
        return [path, typeof signature === "string" ? bySignature(signature) : byVersion(files.indexedAt(path))];
      }),
    );
  }

  const then: StoredListing =
    typeof listing === "string" ? JSON.parse(readFileSync(`${listingsDir(project)}/${listing}`, "utf8")) : listing;
  const all = new Map([...then.signatures, ...marked]);
  const indexed = new Map([...versionsBefore(project.root, then.head, head), ...then.staged]);
  return new Map(
    [...paths, ...all.keys(), ...indexed.keys(), ...committed.keys(), ...differing.keys()].map((path) => {
      const signature = all.get(path);
      if (typeof signature === "string") return [path, bySignature(signature)];
      return [path, byVersion(indexed.has(path) ? (indexed.get(path) as Version) : files.committedAt(path))];
    }),
  );
}

export const differencesSince = (mark: Mark, worktree: Worktree, files: Files | undefined): Promise<Difference[]> =>
  differencesFrom(originsAt(mark, worktree.project, files), worktree, files);

/** The files whose content is not what it was, by path. `files` is needed for any whose origin is in git. */
export async function differencesFrom(
  all: Map<string, Origin>,
  worktree: Worktree,
  files: Files | undefined,
): Promise<Difference[]> {
  const { project, root } = worktree;
  const origins = [...all].filter(
    ([path, origin]) => !origin || !("signature" in origin) || origin.signature !== files?.stateAt(path)?.signature,
  );
  const fromGit = origins.flatMap(([path, origin]) => (origin && "version" in origin ? path : []));
  const versions = files && (await worktree.versionsOf(files, fromGit));

  return origins
    .flatMap(([path, origin]): Difference[] => {
      const stats = statOf(`${root}/${path}`);
      const state = files?.stateAt(path);
      const exists = state ? state !== NO_FILE : stats !== undefined && !stats.isDirectory();
      let isSame = !exists;
      if (origin && "version" in origin) {
        const now = versions?.has(path) ? versions.get(path) : files?.indexedAt(path);
        isSame = origin.version === now || origin.version.startsWith(GITLINK);
      } else if (origin) {
        const copy = copyPath(project, path, origin.signature);
        const isSettled = !origin.signature.includes("~") || !statOf(copy);
        isSame = (isSettled && hasSignature(stats, origin.signature)) || haveSameBytes(copy, `${root}/${path}`);
      }
      const isIndexed = files !== undefined && !state && exists === (files.indexedAt(path) !== null);
      return isSame ? [] : [{ path, origin, exists, isIndexed }];
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}
