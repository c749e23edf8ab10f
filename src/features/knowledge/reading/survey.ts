// Which files a corpus holds, as far as their names and sizes tell.

import { type Dirent, lstatSync, readdirSync } from "node:fs";
import { Failure } from "../../../core/base/failure.ts";
import { signatureOf } from "../../../core/base/files.ts";
import { listMatcherOf } from "../../../core/base/globs.ts";
import { pauseAt } from "../../../core/base/pause.ts";
import { homeDir } from "../../../core/base/user-dirs.ts";
import { expandBraces } from "../../../core/shell/braces.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { type Corpus, folderOf } from "../corpora.ts";
import type { Definition, GitMode } from "../definition.ts";
import { isContainer, isDenied } from "../formats/kinds.ts";
import { gitFilter, markedBinary } from "./git-filter.ts";
import { noteSkip, type SkipReason, type Skips } from "./skips.ts";

const ENTRY_LIMIT = 250_000;
const TEXT_CAP = 1024 * 1024;
const CONTAINER_CAP = 32 * 1024 * 1024;

const TOOL_FOLDERS =
  ".git .hg .svn .jj .rutter .zikaron node_modules venv .venv __pycache__ .tox .nox .mypy_cache .pytest_cache .ruff_cache .cache .gradle .next .nuxt .turbo .terraform .idea";
/** Sources and manuals have folders of these names too, which git tracks. */
const OUTPUT_FOLDERS = "build _build dist target";

/** The guard lets an agent open these when it needs to, but a search should not bring them up by chance. */
const OFTEN_SECRET = /^\.(?:npmrc|yarnrc\.yml)$|\.tfvars(?:\.json)?$|\.tfstate\./i;

export interface Found {
  path: string;
  bytes: number;
  signature: string;
}

export interface Survey {
  files: Found[];
  skips: Skips;
  git_mode: GitMode;
  /** What git ignores, as it lists that. */
  ignored: Set<string> | undefined;
}

export const sizeCap = ({ max_file_bytes }: Definition, path: string): number =>
  max_file_bytes ?? (isContainer(path) ? CONTAINER_CAP : TEXT_CAP);

/** As in `.gitignore`, with `{a,b}` too, and whatever the letter case. */
function matcherOf(globs: string[]): ((path: string) => boolean) | undefined {
  if (globs.length === 0) return undefined;
  const isListed = listMatcherOf(globs.flatMap(expandBraces).map((glob) => glob.trimEnd().normalize().toLowerCase()));
  return (path) => isListed(path.normalize().toLowerCase());
}

/** What those others exclude stays out too, since a person chose that. */
function matcherOfOthers(others: Corpus[]): (path: string) => boolean {
  const scopes = others.map(({ definition }) => [folderOf(definition), matcherOf(definition.include)] as const);
  return (path) =>
    scopes.some(
      ([folder, isIncluded]) =>
        path.startsWith(folder) && (!isIncluded || (!path.endsWith("/") && isIncluded(path.slice(folder.length)))),
    );
}

function watchAll(folder: string, onFolder: (folder: string) => void): void {
  onFolder(folder);
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory() && !isAmong(entry.name, TOOL_FOLDERS)) watchAll(`${folder}${entry.name}/`, onFolder);
  }
}

/**
 * Calls `onFolder` before it lists each folder whose changes could matter. Follows no link.
 * With `only`, it goes to those files and looks at nothing else.
 */
export async function survey(
  root: string,
  { definition, leavesTo = [] }: Pick<Corpus, "definition" | "leavesTo">,
  { onFolder, only }: { onFolder?: (folder: string) => void; only?: string[] } = {},
): Promise<Survey> {
  const git = definition.git_mode === "off" ? undefined : await gitFilter(root, only);
  const found: Survey = { files: [], skips: {}, git_mode: git ? definition.git_mode : "off", ignored: git?.ignored };
  const [isIncluded, isExcluded] = [matcherOf(definition.include), matcherOf(definition.exclude)];
  const isInAnother = matcherOfOthers(leavesTo);
  const namedFolders = new Set(definition.include.flatMap((glob) => glob.split("/")));
  const home = homeDir();
  let [entryCount, visitCount] = [0, 0];

  function whyNotEntry(path: string, entry: Dirent, isUntracked: boolean): SkipReason | undefined {
    const { name } = entry;
    const isOutput = isAmong(name, OUTPUT_FOLDERS) && (!git || isUntracked) && !namedFolders.has(name);
    if (name === ".git" || (entry.isDirectory() && (isAmong(name, TOOL_FOLDERS) || isOutput))) return "pruned";
    if (git?.ignored.has(path)) return "gitignored";
    if (isUntracked && found.git_mode === "tracked") return "untracked";
    if (entry.isSymbolicLink()) return "symlink";
    if (isExcluded?.(path)) return "excluded_by_glob";
    if (isInAnother(path)) return "in_another_base";
    if (entry.isDirectory()) return undefined;
    if (isIncluded && !isIncluded(path)) return "excluded_by_glob";
    if (OFTEN_SECRET.test(name) || secretKind(`${root}/${path}`.replace(/[*?[]/g, "_"), home, false)) return "secret";
    if (isDenied(path)) return "denied_extension";
    return entry.isFile() ? undefined : "unreadable";
  }

  function take(path: string): SkipReason | undefined {
    const stats = lstatSync(`${root}/${path}`);
    if (stats.size > sizeCap(definition, path)) return "over_size_cap";
    found.files.push({ path, bytes: stats.size, signature: signatureOf(stats) });
    return undefined;
  }

  async function enter(folder: string, isUntracked: boolean): Promise<SkipReason | undefined> {
    onFolder?.(`${root}/${folder}`);
    const entries = readdirSync(`${root}/${folder}`, { withFileTypes: true }).sort((a, b) =>
      a.name < b.name ? -1 : 1,
    );
    // A submodule, a clone or a linked worktree has ignore rules of its own.
    if (git && folder && entries.some(({ name }) => name === ".git")) return "nested_repository";
    entryCount += entries.length;
    if (entryCount > ENTRY_LIMIT) {
      const limit = ENTRY_LIMIT.toLocaleString("en");
      throw new Failure(
        "too_many_files",
        `${root} holds over ${limit} files. Choose a folder inside it, or exclude some.`,
      );
    }
    for (const entry of entries) {
      const path = folder + entry.name + (entry.isDirectory() ? "/" : "");
      if (only?.some((one) => (entry.isDirectory() ? one.startsWith(path) : one === path)) === false) continue;
      await visit(path, entry, isUntracked);
      await pauseAt(visitCount++);
    }
    return undefined;
  }

  async function visit(path: string, entry: Dirent, isInUntracked: boolean): Promise<void> {
    const isUntracked = isInUntracked || Boolean(git?.untracked.has(path));
    let reason = whyNotEntry(path, entry, isUntracked);
    try {
      if (onFolder && git?.ignoredForNow.has(path)) watchAll(`${root}/${path}`, onFolder);
      reason ??= entry.isDirectory() ? await enter(path, isUntracked) : take(path);
    } catch (error) {
      if (error instanceof Failure) throw error;
      reason ??= "unreadable";
    }
    if (reason && entry.name !== ".git") noteSkip(found.skips, reason, path);
  }

  await enter("", Boolean(git?.untracked.has("./")));
  const marked = git
    ? await markedBinary(
        root,
        found.files.map(({ path }) => path),
      )
    : new Set<string>();
  const isBinary = ({ path }: Found): boolean => marked.has(path) && !isContainer(path);
  for (const { path } of found.files.filter(isBinary)) noteSkip(found.skips, "binary", path);
  return { ...found, files: found.files.filter((file) => !isBinary(file)) };
}
