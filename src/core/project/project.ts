// Every hook starts here, so this reads git's own files rather than run git.

import { basename, dirname, join, resolve } from "node:path";
import { workingFolder } from "../base/environment.ts";
import { EXIT, Failure } from "../base/failure.ts";
import { readBytes, statIfThere } from "../base/files.ts";
import { realPath } from "../base/real-path.ts";
import { sizeOf } from "../base/stat.ts";
import { PERSONAL_FOLDER, personalProject } from "./personal.ts";
import { adoptState } from "./state.ts";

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
  /** It is no project, but a person's own store. */
  isPersonal?: true;
}

export const LOOSE_STATE = ".rutter/state";

function gitDirsAt(folder: string): { gitDir: string; commonDir: string } | undefined {
  const dotGit = join(folder, ".git");
  if (sizeOf(`${dotGit}/HEAD`)) return { gitDir: dotGit, commonDir: dotGit };
  if (!sizeOf(dotGit) || !statIfThere(dotGit)?.isFile()) return undefined;

  const gitDir = resolve(folder, String(readBytes(dotGit)).replace("gitdir: ", "").trim().slice(0, 1000));
  const pointer = join(gitDir, "commondir");
  if (statIfThere(pointer)) return { gitDir, commonDir: resolve(gitDir, String(readBytes(pointer)).trim()) };
  if (statIfThere(join(gitDir, "HEAD"))) return { gitDir, commonDir: gitDir };
  throw new Failure(
    "broken_worktree",
    `${dotGit} points to no repository. In the main checkout, run \`git worktree repair\` with this folder's path.`,
  );
}

function realFolder(dir: string): string {
  const path = resolve(workingFolder(), dir);
  if (statIfThere(path)?.isDirectory()) return realPath(path);
  throw new Failure("no_project", `${dir} is not a folder. Name the project with --project DIR.`, EXIT.usage);
}

function nearestWith(path: string, folders: string[]): string | undefined {
  for (const folder of folders) if (statIfThere(join(folder, path))) return folder;
  return undefined;
}

export function findProject(startDir: string): Project {
  const start = realFolder(startDir);
  // A home folder may be a repository, which must not be taken for its owner.
  const personal = basename(start) === PERSONAL_FOLDER ? personalProject() : undefined;
  if (personal?.root === start) return personal;
  const folders: string[] = [];
  for (let folder = start; folder !== folders.at(-1); folder = dirname(folder)) {
    folders.push(folder);
    const dirs = gitDirsAt(folder);
    if (!dirs) continue;
    const stateDir = join(dirs.commonDir, "rutter");
    const earlierRoot = statIfThere(stateDir) ? undefined : nearestWith(LOOSE_STATE, folders);
    if (earlierRoot) adoptState(earlierRoot, LOOSE_STATE, stateDir);
    const mainRoot = basename(dirs.commonDir) === ".git" ? dirname(dirs.commonDir) : folder;
    return { root: folder, mainRoot, ...dirs, stateDir };
  }
  const bare = nearestWith("objects/info", folders);
  if (bare && statIfThere(join(bare, "HEAD"))) {
    return { root: bare, mainRoot: bare, gitDir: bare, commonDir: bare, stateDir: join(bare, "rutter") };
  }
  const root = nearestWith(".rutter", folders) ?? start;
  return { root, mainRoot: root, gitDir: undefined, commonDir: undefined, stateDir: join(root, LOOSE_STATE) };
}

/** The worktree that a folder lies in, if that is one of this project's. An agent may move into another. */
export function worktreeAt(launched: Project, folder: string): Project {
  if (folder === launched.root || !launched.commonDir) return launched;
  try {
    const here = findProject(folder);
    return here.stateDir === launched.stateDir && here.root !== launched.root ? here : launched;
  } catch {
    return launched;
  }
}

/** A real path from a worktree's root. Undefined outside it, and in git's own folder or the state. */
export function pathIn(root: string, real: string): string | undefined {
  const path = `${real}/`.startsWith(`${root}/`) ? real.slice(root.length + 1) : undefined;
  return path === undefined || /^(?:\.git|\.rutter\/state)(?:\/|$)/.test(path) ? undefined : path;
}
