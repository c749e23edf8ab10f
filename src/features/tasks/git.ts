// What tasks need of git.
import { Failure } from "../../core/base/failure.ts";
import { fieldsOf, git, SLOW } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { commitOf } from "../../core/project/revisions.ts";
import { gitStatus } from "../../core/worktree/status.ts";
import type { Task } from "./store.ts";

export const branchOf = (id: string): string => `task/${id}`;

/** By its whole name, unless the worktree is on none. */
export const branchAt = (root: string): string | null =>
  git(root, ["symbolic-ref", "--quiet", "HEAD"]).stdout.trim() || null;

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

/** Whether Rutter made its workspace, in the user's folder or in a checkout's `.worktrees`. */
export const hasOwnWorktree = ({ id, workspace, isolated }: Task): boolean =>
  Boolean(isolated) && /\/(?:\.worktrees|worktrees\/[^/]+-\w{6})\/([^/+]+)(?:\+\d+)?$/.exec(workspace)?.[1] === id;

/** Where the branch that Rutter made for it has come to. */
export const ownTip = (project: Project, task: Task): string | undefined =>
  hasOwnWorktree(task) ? commitOf(project.mainRoot, `refs/heads/${branchOf(task.id)}`) : undefined;

export const shortRef = (ref: string): string => ref.replace(/^refs\/\w+\//, "");

export const contains = (root: string, ref: string, commit: string): boolean =>
  git(root, ["merge-base", "--is-ancestor", commit, ref]).exitCode === 0;

export function checkoutOf({ mainRoot }: Project, ref: string): string | undefined {
  const entries = git(mainRoot, ["worktree", "list", "--porcelain"]).stdout.split("\n\n");
  const entry = entries.find((one) => one.split("\n").includes(`branch ${ref}`) && !one.includes("\nprunable"));
  return entry?.slice("worktree ".length, entry.indexOf("\n"));
}

export const uncommittedIn = (root: string): string[] => gitStatus(root).map(({ path }) => path);

/** Since the two parted. */
export const changedBy = (root: string, base: string, commit: string): string[] =>
  fieldsOf(git(root, ["diff", "--name-only", "-z", "--no-renames", `${base}...${commit}`, "--"], SLOW).stdout);

/** The files to which the commit has added the start of a conflict, since the two parted. */
export function withConflictMarkers(root: string, base: string, commit: string): string[] {
  const flags = ["--name-only", "-z", "--no-renames", "--diff-filter=d", "-G^<<<<<<< "];
  const touched = fieldsOf(git(root, ["diff", ...flags, `${base}...${commit}`, "--"], SLOW).stdout);
  return touched.filter((path) => /^<{7} /m.test(git(root, ["cat-file", "blob", `${commit}:${path}`]).stdout));
}

/** The remotes' branches of the same name. */
export const remotesOf = (root: string, ref: string | null): string[] =>
  (ref &&
    git(root, ["for-each-ref", "--format=%(objectname)", `refs/remotes/*/${shortRef(ref)}`]).stdout.match(/\w+/g)) ||
  [];

/** What the commits changed that none of `others` has. Of a merge, that is only what its author did. */
export function authoredIn(root: string, commit: string, others: string[]): Set<string> {
  const flags = ["--format=", "--name-only", "-z", "--no-renames", "-c", "--no-show-signature", "--ignore-missing"];
  const input = [commit, ...others.map((other) => `^${other}`), ""].join("\n");
  return new Set(fieldsOf(git(root, ["log", ...flags, "--stdin"], { ...SLOW, input }).stdout));
}
