import { Failure } from "../base/failure.ts";

/** Runs git without the optional locks that could break a person's own commit, or a repository's own monitor program. */
export function git(
  cwd: string,
  args: string[],
  { timeout = 10_000, input = "" } = {},
): { exitCode: number; stdout: string } {
  const program = Bun.which("git");
  if (!program) throw new Failure("no_git", "git is not on PATH. Install it, then try again.");
  const result = Bun.spawnSync([program, "--no-optional-locks", "-c", "core.fsmonitor=false", ...args], {
    cwd,
    stdin: Buffer.from(input),
    stderr: "pipe",
    timeout,
  });
  // 0 and 1 are answers (yes and no); anything else means that git could not look.
  if (result.exitCode !== 0 && result.exitCode !== 1) {
    throw new Failure("git_failed", `git ${args[0]} failed in ${cwd}: ${result.stderr.toString().trim()}`);
  }
  return { exitCode: result.exitCode, stdout: result.stdout.toString() };
}

export function isTracked(root: string, path: string): boolean {
  return git(root, ["ls-files", "--", `:(literal,icase)${path}`]).stdout !== "";
}

export function isWorktree(root: string): boolean {
  return git(root, ["rev-parse", "--is-inside-work-tree"]).stdout.trim() === "true";
}
