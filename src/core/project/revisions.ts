import { EXIT, Failure } from "../base/failure.ts";
import { git } from "./git.ts";

export const commitOf = (root: string, ref: string): string | undefined =>
  git(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`]).stdout.trim() || undefined;

export const emptyTree = (root: string): string => git(root, ["hash-object", "-t", "tree", "--stdin"]).stdout.trim();

/** Where HEAD left a branch or commit. */
export function forkPoint(root: string, ref: string): string {
  const base = commitOf(root, ref);
  const fork = base && commitOf(root, "HEAD") && git(root, ["merge-base", base, "HEAD"]).stdout.trim();
  if (fork) return fork;
  const why = base ? "has no history in common with HEAD" : "is no branch or commit here";
  throw new Failure(
    "bad_ref",
    `${ref} ${why}. Check its name, and in a shallow clone run \`git fetch --unshallow\`.`,
    EXIT.usage,
  );
}
