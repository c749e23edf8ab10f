import { lstatSync, mkdirSync, realpathSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { codeOf, EXIT, Failure } from "../base/failure.ts";
import { readText, statIfThere } from "../base/files.ts";
import { isTracked } from "./git.ts";

export interface Project {
  /** The worktree in use, or the project's folder outside git. */
  root: string;
  /** The checkout that linked worktrees hang off. Same as `root` where there is none, as with a bare repository. */
  mainRoot: string;
  /** Git's folder for this worktree alone. */
  gitDir: string | undefined;
  /** Git's folder that all worktrees share. */
  commonDir: string | undefined;
  stateDir: string;
}

export const LOOSE_STATE = ".rutter/state";

/** Reads git's own files rather than running git, which would cost more than the rest of a hook. */
function gitDirsAt(folder: string): { gitDir: string; commonDir: string } | undefined {
  const dotGit = join(folder, ".git");
  const stats = statIfThere(dotGit);
  if (!stats) return undefined;
  if (stats.isDirectory()) return statIfThere(join(dotGit, "HEAD")) && { gitDir: dotGit, commonDir: dotGit };

  const gitDir = resolve(folder, /^gitdir: (.+)/.exec(readText(dotGit) ?? "")?.[1] ?? ".git/missing");
  if (!statIfThere(gitDir)) {
    throw new Failure("broken_worktree", `${dotGit} points to no repository. Run \`git worktree repair\`.`);
  }
  const commonDir = resolve(gitDir, readText(join(gitDir, "commondir"))?.trim() ?? ".");
  return { gitDir: realpathSync(gitDir), commonDir: realpathSync(commonDir) };
}

/** Moves state made before `git init` into the repository, unless the repository itself supplied it. */
function adoptLooseState(folder: string, stateDir: string): void {
  const looseState = join(folder, LOOSE_STATE);
  const isLinked = [dirname(looseState), looseState].some((path) => lstatSync(path).isSymbolicLink());
  if (isLinked || isTracked(folder, LOOSE_STATE)) return;
  try {
    renameSync(looseState, stateDir);
    rmdirSync(dirname(looseState));
  } catch (error) {
    // Another process moved it first, or `.rutter` also holds the team's files.
    if (!["ENOENT", "ENOTEMPTY"].includes(codeOf(error))) throw error;
  }
}

export function findProject(startDir: string): Project {
  if (!statIfThere(startDir)?.isDirectory()) {
    throw new Failure("no_project", `${startDir} is not a folder. Name the project with --project DIR.`, EXIT.usage);
  }
  const start = realpathSync(startDir);
  const folders: string[] = [];
  const nearestWith = (path: string): string | undefined => folders.find((folder) => statIfThere(join(folder, path)));

  for (let folder = start; folder !== folders.at(-1); folder = dirname(folder)) {
    folders.push(folder);
    const dirs = gitDirsAt(folder);
    if (!dirs) continue;
    const { commonDir } = dirs;
    const stateDir = join(commonDir, "rutter");
    const earlierRoot = statIfThere(stateDir) ? undefined : nearestWith(LOOSE_STATE);
    if (earlierRoot) adoptLooseState(earlierRoot, stateDir);
    const mainRoot = basename(commonDir) === ".git" ? dirname(commonDir) : folder;
    return { root: folder, mainRoot, ...dirs, stateDir };
  }
  const root = nearestWith(".rutter") ?? start;
  return { root, mainRoot: root, gitDir: undefined, commonDir: undefined, stateDir: join(root, LOOSE_STATE) };
}

export function hasState(project: Project): boolean {
  return statIfThere(project.stateDir) !== undefined;
}

export function ensureState(project: Project): void {
  if (hasState(project)) return;
  mkdirSync(dirname(project.stateDir), { recursive: true });
  mkdirSync(project.stateDir, { recursive: true, mode: 0o700 });
  if (!project.commonDir) writeFileSync(join(project.stateDir, ".gitignore"), "*\n");
}
