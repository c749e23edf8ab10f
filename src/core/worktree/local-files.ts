// What a worktree holds that no commit would: ignored files, other repositories, whatever links lead to outside it, and
// installed packages. Caches and the known outputs of tools are left out. Nothing here is watched, so each look reads it.

import { existsSync, type Stats } from "node:fs";
import { relative } from "node:path";
import { readOwn, signatureOf } from "../base/files.ts";
import { matcherOf, type Scope } from "../base/globs.ts";
import { realPath } from "../base/real-path.ts";
import type { Project } from "../project/project.ts";
import { entriesIn, isProgram, kindOf, statOf } from "../shell/disk.ts";
import { isWithin, nameOf } from "../shell/paths.ts";
import { isBuilt, isCache, isKnownOutput, mayBeOutput, OUTPUT_MARKS, toolFoldersIn } from "./leftovers.ts";
import { type DiskState, type Files, folderOf, type Listing, type Unlisted } from "./listing.ts";
import { installedIn } from "./packages.ts";

/** Of the files and folders under one path. */
export const WALK_LIMIT = 10_000;

/** The signature of a folder that has more. */
export const TOO_MANY = "too many";

export interface LocalFile {
  signature: string;
  /** Only a regular file has these. `real` is its whole path, with links followed. */
  file?: { real: string; stats: Stats };
}

/** A path to look under, with the reason that git's listing does not account for it. A folder's ends in a slash. */
export type Start = [path: string, kind: Unlisted | "link" | "leftover" | "tool"];

const untrackedStarts = new WeakMap<Listing, Start[]>();

/** Some may be gone. */
export function startsOf(root: string, files: Files): Start[] {
  const toolFolderOf = toolFoldersIn(root);
  const among = (states: Map<string, DiskState | undefined>): Start[] => {
    const starts = new Map<string, Start[1]>();
    for (const [path, state] of states) {
      const folder = toolFolderOf(path);
      if (folder && files.indexedAt(path) === null) starts.set(folder, "tool");
      else if (state?.mode === "120000") starts.set(path, "link");
      else if (mayBeOutput(path) && files.indexedAt(path) === null) starts.set(path, "leftover");
    }
    return [...starts];
  };
  const { listing } = files;
  return [
    ...files.unlisted,
    ...[...listing.index.links()].map((path): Start => [path, "link"]),
    ...untrackedStarts.getOrInsertComputed(listing, () => among(listing.differing)),
    ...among(files.recent),
  ];
}

const withoutSlash = (path: string): string => path.replace(/\/$/, "");

/** Whether one of a scope's globs spells out a path, or something in it. */
const names = ({ on }: Scope, path: string): boolean => on.some((glob) => isWithin(glob.replace(/^\*\*\//, ""), path));

class Search {
  readonly found = new Map<string, LocalFile>();
  private readonly settled = new Map<string, boolean>();
  private readonly followed = new Set<string>();
  private readonly isKept: (path: string) => boolean;

  constructor(
    private readonly project: Project,
    private readonly scope: Scope,
  ) {
    this.isKept = matcherOf({ on: [], ignore: scope.ignore });
  }

  add([given, kind]: Start): void {
    const path = withoutSlash(given);
    const isNamed = names(this.scope, path);
    const isOutput = isCache(given) || (kind === "ignored" && isKnownOutput(given));
    if ((isOutput && !isNamed) || !this.isKept(path) || this.liesInSettled(path)) return;
    const real = `${this.project.root}/${path}`;
    const stats = statOf(real);
    if (stats?.isDirectory()) {
      if (given === path || (!isNamed && this.isSettled(path, real)) || kind === "tool") return;
      this.walk(path, real, kind === "ignored" && nameOf(path).startsWith("."));
    } else if (stats?.isSymbolicLink()) this.follow(path, real);
    else if (stats?.isFile() && given === path && kind !== "link" && (isNamed || !isProgram(real, stats)))
      this.addFile(path, real, stats);
  }

  /** Whether a folder needs no walk: it holds packages, which this notes, or is a cache or another worktree. */
  isSettled(path: string, real: string): boolean {
    return this.settled.getOrInsertComputed(path, () => {
      const installed = installedIn(real);
      if (installed?.signature) this.found.set(path, { signature: installed.signature });
      for (const name of installed?.links ?? []) this.follow(`${path}/${name}`, `${real}/${name}`);
      const [link, { commonDir }] = [`${real}/.git`, this.project];
      return (
        installed !== undefined ||
        OUTPUT_MARKS.some((mark) => existsSync(`${real}/${mark}`)) ||
        (kindOf(link) === "file" && String(readOwn(link)).startsWith(`gitdir: ${commonDir}/worktrees/`))
      );
    });
  }

  /** Git names what is in a folder that ignores itself, as a virtual environment does. */
  private liesInSettled(path: string): boolean {
    const folder = folderOf(path);
    return folder !== "" && (this.liesInSettled(folder) || this.isSettled(folder, `${this.project.root}/${folder}`));
  }

  private addFile(path: string, real: string, stats = statOf(real)): void {
    if (stats?.isFile()) this.found.set(path, { signature: signatureOf(stats), file: { real, stats } });
  }

  private follow(path: string, link: string): void {
    if (!existsSync(link)) return;
    const real = realPath(link);
    // What lies inside is seen under its own name.
    if (isWithin(real, this.project.root) || this.followed.has(real)) this.found.set(path, { signature: real });
    else if (!statOf(real)?.isDirectory()) this.addFile(path, real);
    else if (!isCache(`${path}/`) && !this.isSettled(path, real)) {
      this.followed.add(real);
      this.walk(path, real, false);
    }
  }

  /** A hidden folder that is too large is taken for some tool's cache. */
  private walk(top: string, realTop: string, mayBeCache: boolean): void {
    const [folders, files, links]: [string[], string[], string[]] = [[""], [], []];
    for (const folder of folders) {
      const entries = entriesIn(realTop + folder);
      // A folder's marks are among its entries, so most need no further look.
      const mayBeSettled =
        folder !== "" && entries.some(({ name }) => /^(?:\.git|pyvenv\.cfg|CACHEDIR\.TAG)$/.test(name));
      if (mayBeSettled && this.isSettled(top + folder, realTop + folder)) continue;
      for (const entry of entries) {
        const [own, isFolder] = [`${folder}/${entry.name}`, entry.isDirectory()];
        const isLeftOut = entry.name === ".git" || realTop + own === this.project.root || !this.isKept(top + own);
        if (isLeftOut || isCache(top + own + (isFolder ? "/" : ""))) continue;
        if (entry.name === "node_modules") this.isSettled(top + own, realTop + own);
        else (isFolder ? folders : entry.isSymbolicLink() ? links : files).push(own);
        if (folders.length + files.length + links.length <= WALK_LIMIT) continue;
        if (!mayBeCache) this.found.set(top, { signature: TOO_MANY });
        return;
      }
    }
    for (const own of files) this.addFile(top + own, realTop + own);
    for (const own of links) this.follow(top + own, realTop + own);
  }
}

/** By their paths from the root. A known output is among them only where the scope names it. */
export function localFiles(project: Project, starts: Start[], scope: Scope): Map<string, LocalFile> {
  const search = new Search(project, scope);
  const { root, mainRoot } = project;
  // Node looks upwards for packages.
  const above = `${mainRoot}/node_modules`;
  if (root !== mainRoot && isWithin(root, mainRoot)) search.isSettled(relative(root, above), above);
  for (const start of starts) search.add(start);
  const isInScope = matcherOf(scope);
  // A folder that was not walked may hold what the scope wants.
  const mayHoldSome = (path: string): boolean => names(scope, path) || scope.on.some((glob) => glob.startsWith("**/*"));
  return new Map(
    search.found
      .entries()
      .filter(([path, { signature }]) => isInScope(path) || (signature === TOO_MANY && mayHoldSome(path))),
  );
}

/** The ignored output of builds, which is no input, by the times at which its parts last changed. */
export function* builtTimes(root: string, starts: Start[]): Generator<number> {
  const paths = starts.flatMap(([path, kind]) => (kind === "ignored" && isBuilt(path) ? withoutSlash(path) : []));
  for (const path of paths) {
    const stats = statOf(`${root}/${path}`);
    if (stats) yield stats.ctimeMs;
    if (stats?.isDirectory() && paths.length < WALK_LIMIT)
      for (const { name } of entriesIn(`${root}/${path}`).slice(0, WALK_LIMIT)) paths.push(`${path}/${name}`);
  }
}
