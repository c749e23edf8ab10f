import { variables } from "../base/environment.ts";
import { Failure } from "../base/failure.ts";

export interface GitOptions {
  timeout?: number;
  input?: string;
  /** An index file to use in place of the worktree's own. */
  index?: string;
  /** Git is stopped once it has printed this much. */
  maxBuffer?: number;
}

interface Answer<Output> {
  exitCode: number;
  stdout: Output;
  stderr: string;
}

export const SLOW = { timeout: 120_000 };

/** Without the optional locks that could break a person's own commit, or a repository's own monitor program. */
function invocation(cwd: string, args: string[], { timeout = 10_000, input = "", index, maxBuffer }: GitOptions) {
  const program = Bun.which("git", { PATH: variables().PATH ?? "" });
  if (!program) throw new Failure("no_git", "git is not on PATH. Install it, then try again.");
  return {
    cmd: [program, "--no-optional-locks", "-c", "core.fsmonitor=false", ...args],
    cwd,
    env: index ? { ...variables(), GIT_INDEX_FILE: index } : variables(),
    stdin: Buffer.from(input),
    stderr: "pipe" as const,
    timeout,
    maxBuffer,
  };
}

/** 0 and 1 are answers (yes and no); anything else means that git could not look. */
function requireAnswer(exitCode: number | null, cwd: string, args: string[], stderr: string): void {
  if (exitCode !== 0 && exitCode !== 1)
    throw new Failure("git_failed", `git ${args[0]} failed in ${cwd}: ${stderr.trim() || "it took too long"}`);
}

export function gitBytes(cwd: string, args: string[], options: GitOptions = {}): Answer<Buffer> {
  const { exitCode, stdout, stderr, exitedDueToMaxBuffer } = Bun.spawnSync(invocation(cwd, args, options));
  if (!exitedDueToMaxBuffer) requireAnswer(exitCode, cwd, args, stderr.toString());
  return { exitCode, stdout, stderr: stderr.toString() };
}

export function git(cwd: string, args: string[], options?: GitOptions): Answer<string> {
  const answer = gitBytes(cwd, args, options);
  return { ...answer, stdout: answer.stdout.toString() };
}

/** For a command in which 1 is a failure too. */
export function mustGit(root: string, args: string[]): string {
  const { exitCode, stdout, stderr } = git(root, args, SLOW);
  if (exitCode === 0) return stdout.trim();
  throw new Failure("git_failed", `git ${args[0]} failed in ${root}: ${stderr.trim()}`);
}

/** Starts at once, so that the caller can do other work meanwhile. */
export async function gitLater(cwd: string, args: string[], options: GitOptions = {}): Promise<string> {
  const child = Bun.spawn(invocation(cwd, args, options));
  const [stdout, stderr, exitCode] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  requireAnswer(exitCode, cwd, args, stderr);
  return stdout;
}

/** The parts of what git prints with `-z`. */
export const fieldsOf = (output: string): string[] => output.split("\0").filter(Boolean);

export function isTracked(root: string, path: string): boolean {
  return git(root, ["ls-files", "--", `:(literal,icase)${path}`]).stdout !== "";
}

export function isWorktree(root: string): boolean {
  return git(root, ["rev-parse", "--is-inside-work-tree"]).stdout.trim() === "true";
}
