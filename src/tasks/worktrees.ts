// What tasks need of git.
import { Failure } from "../base/failure.ts";
import { statIfThere, writeAtomically } from "../base/files.ts";
import { fits } from "../changes/scope.ts";
import { fieldsOf, git, SLOW } from "../project/git.ts";
import type { Project } from "../project/project.ts";
import { commitOf } from "../project/revisions.ts";
import { tryLock } from "../store/lock.ts";
import { tasksDir } from "./board.ts";
import type { Task } from "./store.ts";

/** Inside the main checkout, where a harness lets its agents write, and where packages installed above are found. */
export const worktreePath = ({ mainRoot }: Project, name: string): string => `${mainRoot}/.worktrees/${name}`;

export const branchOf = (id: string): string => `task/${id}`;

/** For a command in which 1 is a failure too. */
export function mustGit(root: string, args: string[]): string {
  const { exitCode, stdout, stderr } = git(root, args, SLOW);
  if (exitCode === 0) return stdout.trim();
  throw new Failure("git_failed", `git ${args[0]} failed in ${root}: ${stderr.trim()}`);
}

/** By default the main checkout's branch. It is kept by its whole name, which means the same in every worktree. */
export function baseRefOf({ mainRoot, commonDir }: Project, given = "HEAD"): string {
  if (!commonDir) throw new Failure("no_repository", "That needs a git repository. Run `git init`, and commit.");
  const commit = commitOf(mainRoot, given);
  if (!commit)
    throw new Failure(
      "bad_ref",
      given === "HEAD" ? "The repository has no commit yet." : `${given} is no branch or commit here.`,
    );
  const name = git(mainRoot, [
    "rev-parse",
    "--verify",
    "--quiet",
    "--symbolic-full-name",
    "--end-of-options",
    given,
  ]).stdout.trim();
  return name.startsWith("refs/") ? name : commit;
}

export const shortRef = (ref: string): string => ref.replace(/^refs\/\w+\//, "");

export const contains = (root: string, ref: string, commit: string): boolean =>
  git(root, ["merge-base", "--is-ancestor", commit, ref]).exitCode === 0;

export function checkoutOf({ root }: Project, ref: string): string | undefined {
  const entries = git(root, ["worktree", "list", "--porcelain", "-z"]).stdout.split("\0\0");
  const entry = entries.find((one) => one.split("\0").includes(`branch ${ref}`) && !one.includes("\0prunable"));
  return entry?.slice("worktree ".length, entry.indexOf("\0"));
}

/** Git reads every worktree's files while it adds one, and fails on one that is half made. */
export function addWorktree(project: Project, path: string, args: string[]): void {
  const ignoring = worktreePath(project, ".gitignore");
  if (!statIfThere(ignoring)) writeAtomically(ignoring, "*\n");
  using _turn = tryLock(`${tasksDir(project)}/worktrees.lock`, SLOW.timeout);
  // Git still has the entry of one whose folder was deleted.
  mustGit(project.mainRoot, ["worktree", "add", "--quiet", ...(statIfThere(path) ? [] : ["--force"]), path, ...args]);
}

/** An earlier attempt's worktree and branch are taken up again, with what is in them. */
export function ensureWorktree(project: Project, { id, workspace, base_ref }: Task): void {
  if (statIfThere(`${workspace}/.git`)) return;
  const branch = branchOf(id);
  const isThere = commitOf(project.mainRoot, `refs/heads/${branch}`);
  addWorktree(project, workspace, isThere ? [branch] : ["--no-track", "-b", branch, base_ref ?? "HEAD"]);
}

export const uncommittedIn = (root: string): string[] =>
  fieldsOf(git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], SLOW).stdout).map(
    (line) => line.slice(3),
  );

export const changedBy = (root: string, base: string, commit: string): string[] =>
  fieldsOf(git(root, ["diff", "--name-only", "-z", "--no-renames", `${base}...${commit}`, "--"], SLOW).stdout);

export const outsideOf = (globs: string[], paths: string[]): string[] =>
  globs.length > 0 ? paths.filter((path) => !fits(path, globs)) : [];
