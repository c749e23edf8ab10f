// What tasks need of git.
import { Failure } from "../../core/base/failure.ts";
import { statIfThere, writeAtomically } from "../../core/base/files.ts";
import { fits } from "../../core/base/globs.ts";
import { fieldsOf, git, SLOW } from "../../core/project/git.ts";
import { bestEffort } from "../../core/project/log.ts";
import type { Project } from "../../core/project/project.ts";
import { commitOf } from "../../core/project/revisions.ts";
import { linkDependencies } from "../../core/worktree/lending.ts";
import { addWorktree } from "../../core/worktree/linked.ts";
import { gitStatus } from "../../core/worktree/status.ts";
import type { Task } from "./store.ts";

/** Inside the main checkout, where a harness lets its agents write, and where packages installed above are found. */
export const worktreePath = ({ mainRoot }: Project, name: string): string => `${mainRoot}/.worktrees/${name}`;

export const branchOf = (id: string): string => `task/${id}`;

/** The main checkout's branch, unless it is on none. */
export const mainBranch = ({ mainRoot, commonDir }: Project): string | null =>
  (commonDir && git(mainRoot, ["symbolic-ref", "--quiet", "HEAD"]).stdout.trim()) || null;

export function requireCommit({ mainRoot, commonDir }: Project): void {
  if (!commonDir) throw new Failure("no_repository", "That needs a git repository. Run `git init`, and commit.");
  if (!commitOf(mainRoot, "HEAD")) throw new Failure("bad_ref", "The repository has no commit yet.");
}

/** A base is kept by its whole name, which means the same in every worktree. */
export function baseRefOf(project: Project, given = "HEAD"): string {
  requireCommit(project);
  const flags = ["--verify", "--quiet", "--symbolic-full-name", "--end-of-options"];
  const name = git(project.mainRoot, ["rev-parse", ...flags, given]).stdout.trim();
  if (name.startsWith("refs/")) return name;
  throw new Failure(
    "bad_ref",
    given === "HEAD" ? "The main checkout is on no branch. Name one with --base-ref." : `${given} is no branch here.`,
  );
}

export const baseCommitOf = ({ mainRoot }: Project, { base_ref }: Task): string =>
  commitOf(mainRoot, base_ref ?? "HEAD") ?? "HEAD";

/** Where the branch that Rutter made for it has come to. */
export const ownTip = (project: Project, { id, workspace, isolated }: Task): string | undefined =>
  isolated && workspace.endsWith(worktreePath({ ...project, mainRoot: "" }, id))
    ? commitOf(project.mainRoot, `refs/heads/${branchOf(id)}`)
    : undefined;

export const shortRef = (ref: string): string => ref.replace(/^refs\/\w+\//, "");

export const contains = (root: string, ref: string, commit: string): boolean =>
  git(root, ["merge-base", "--is-ancestor", commit, ref]).exitCode === 0;

export function checkoutOf({ root }: Project, ref: string): string | undefined {
  const entries = git(root, ["worktree", "list", "--porcelain", "-z"]).stdout.split("\0\0");
  const entry = entries.find((one) => one.split("\0").includes(`branch ${ref}`) && !one.includes("\0prunable"));
  return entry?.slice("worktree ".length, entry.indexOf("\0"));
}

export function addOwnWorktree(project: Project, path: string, args: string[], runsHooks = true): void {
  const ignoring = worktreePath(project, ".gitignore");
  if (!statIfThere(ignoring)) writeAtomically(ignoring, "*\n");
  addWorktree(project, path, args, runsHooks);
}

/** An earlier attempt's worktree and branch are taken up again, with what is in them. */
export function ensureWorktree(project: Project, { id, workspace, base_ref }: Task): void {
  if (statIfThere(`${workspace}/.git`)) return;
  const branch = branchOf(id);
  const isThere = commitOf(project.mainRoot, `refs/heads/${branch}`);
  addOwnWorktree(project, workspace, isThere ? [branch] : ["--no-track", "-b", branch, base_ref ?? "HEAD"]);
  bestEffort(project, "task worktree", () => linkDependencies(project, workspace));
}

export const uncommittedIn = (root: string): string[] => gitStatus(root).map(({ path }) => path);

export const changedBy = (root: string, base: string, commit: string): string[] =>
  fieldsOf(git(root, ["diff", "--name-only", "-z", "--no-renames", `${base}...${commit}`, "--"], SLOW).stdout);

export const outsideOf = (globs: string[], paths: string[]): string[] =>
  globs.length > 0 ? paths.filter((path) => !fits(path, globs)) : [];
