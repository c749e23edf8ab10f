// Every hook starts here, so this reads git's own files rather than run git, and leaves node:fs unloaded.
import { basename, dirname, join, resolve } from "node:path";
import { EXIT, Failure } from "../base/failure.ts";
import { sizeOf, statLater } from "../base/stat.ts";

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

async function gitDirsAt(folder: string): Promise<{ gitDir: string; commonDir: string } | undefined> {
  const dotGit = join(folder, ".git");
  if (sizeOf(`${dotGit}/HEAD`)) return { gitDir: dotGit, commonDir: dotGit };
  if (!sizeOf(dotGit) || !(await statLater(dotGit))?.isFile()) return undefined;

  const gitDir = resolve(folder, (await Bun.file(dotGit).text()).replace("gitdir: ", "").trim().slice(0, 1000));
  const pointer = join(gitDir, "commondir");
  if (await statLater(pointer)) return { gitDir, commonDir: resolve(gitDir, (await Bun.file(pointer).text()).trim()) };
  if (await statLater(join(gitDir, "HEAD"))) return { gitDir, commonDir: gitDir };
  throw new Failure(
    "broken_worktree",
    `${dotGit} points to no repository. In the main checkout, run \`git worktree repair\` with this folder's path.`,
  );
}

async function realFolder(dir: string): Promise<string> {
  const path = resolve(dir);
  // The working folder's path is real already, and so is each folder above it.
  if (`${process.cwd()}/`.startsWith(`${path}/`)) return path;
  if ((await statLater(path))?.isDirectory()) return (await import("node:fs")).realpathSync(path);
  throw new Failure("no_project", `${dir} is not a folder. Name the project with --project DIR.`, EXIT.usage);
}

async function nearestWith(path: string, folders: string[]): Promise<string | undefined> {
  for (const folder of folders) if (await statLater(join(folder, path))) return folder;
  return undefined;
}

export async function findProject(startDir: string): Promise<Project> {
  const start = await realFolder(startDir);
  const folders: string[] = [];
  for (let folder = start; folder !== folders.at(-1); folder = dirname(folder)) {
    folders.push(folder);
    const dirs = await gitDirsAt(folder);
    if (!dirs) continue;
    const stateDir = join(dirs.commonDir, "rutter");
    const earlierRoot =
      sizeOf(stateDir) || (await statLater(stateDir)) ? undefined : await nearestWith(LOOSE_STATE, folders);
    if (earlierRoot) (await import("./state.ts")).adoptState(earlierRoot, LOOSE_STATE, stateDir);
    const mainRoot = basename(dirs.commonDir) === ".git" ? dirname(dirs.commonDir) : folder;
    return { root: folder, mainRoot, ...dirs, stateDir };
  }
  const bare = await nearestWith("objects/info", folders);
  if (bare && (await statLater(join(bare, "HEAD")))) {
    return { root: bare, mainRoot: bare, gitDir: bare, commonDir: bare, stateDir: join(bare, "rutter") };
  }
  const root = (await nearestWith(".rutter", folders)) ?? start;
  return { root, mainRoot: root, gitDir: undefined, commonDir: undefined, stateDir: join(root, LOOSE_STATE) };
}

/** The worktree that a folder lies in, if that is one of this project's. An agent may move into another. */
export async function worktreeAt(launched: Project, folder: string): Promise<Project> {
  if (folder === launched.root || !launched.commonDir) return launched;
  const here = await findProject(folder).catch(() => launched);
  return here.stateDir === launched.stateDir ? here : launched;
}

/** A real path from a worktree's root. Undefined outside it, and in git's own folder or the state. */
export function pathIn(root: string, real: string): string | undefined {
  const path = `${real}/`.startsWith(`${root}/`) ? real.slice(root.length + 1) : undefined;
  return path === undefined || /^(?:\.git|\.rutter\/state)(?:\/|$)/.test(path) ? undefined : path;
}
