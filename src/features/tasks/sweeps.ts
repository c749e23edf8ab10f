// Commands that reach many files without naming each: git, find and formatters.

import { basename } from "node:path";
import { fitsGlob } from "../../core/base/globs.ts";
import { fieldsOf, git } from "../../core/project/git.ts";
import type { Project } from "../../core/project/project.ts";
import { kindOf, realOf } from "../../core/shell/disk.ts";
import { type Run, UNKNOWN } from "../../core/shell/effects.ts";
import { gitCommand } from "../../core/shell/git-command.ts";
import { Options } from "../../core/shell/options.ts";
import { absolute, asGlob, isWithin } from "../../core/shell/paths.ts";
import { rowOf } from "../../core/shell/programs/index.ts";
import { isAmong } from "../../core/shell/table.ts";
import { filesUnder } from "../../core/worktree/from-git.ts";
import { uncommittedIn } from "./git.ts";
import { spotOf } from "./ownership.ts";

function rewrites(program: string, args: string[]): boolean {
  const needs = rowOf(program)?.rewrites;
  const hasAny = (words: string): boolean => args.some((arg) => isAmong(arg, words));
  return needs !== undefined && (needs === true || hasAny(needs)) && !hasAny("--check --check-only --diff");
}

const filesAt = (path: string): string[] =>
  kindOf(path) === "folder" ? filesUnder(path).map((file) => `${path}/${file}`) : [path];

/** The uncommitted files that it would put back, take away or commit. */
async function byGit(run: Run, project: Project): Promise<string[]> {
  const { verb, args, cwd } = gitCommand(run.args, run.cwd);
  const options = new Options(args, { valued: "-m --message -s --source -b -B -c -C -e -F" });
  const { operands } = options;
  const isStash = verb === "stash" && isAmong(operands[0] ?? "push", "push save");
  const named = (isStash ? operands.slice(operands[0] === "save" ? operands.length : 1) : operands).map((path) =>
    absolute(path, cwd),
  );
  const isWhole =
    (verb === "reset" && options.has("--hard")) ||
    (isAmong(verb, "checkout switch") && options.has("-f --force --discard-changes")) ||
    (verb === "commit" && options.has("-a --all")) ||
    (named.length === 0 && (isStash || (verb === "add" && options.has("-A --all -u --update"))));
  const takesPaths =
    isStash ||
    isAmong(verb, "checkout add") ||
    (verb === "restore" && (!options.has("-S --staged") || options.has("-W --worktree"))) ||
    (verb === "clean" && !options.has("-X"));
  if (!(isWhole || takesPaths) || cwd.includes(UNKNOWN) || (isAmong(verb, "add clean") && options.has("-n --dry-run")))
    return [];
  const { root } = (await spotOf(realOf(cwd, true), project)) ?? {};
  if (!root) return [];
  const targets = isWhole ? [root] : verb === "clean" && named.length === 0 ? [cwd] : named;
  const isHit = (path: string): boolean =>
    targets.some((target) => isWithin(path, target) || fitsGlob(path, asGlob(target)));
  const untracked = new Set(fieldsOf(git(root, ["ls-files", "-z", "--others", "--exclude-standard"]).stdout));
  const takesUntracked =
    verb === "clean" ||
    (verb === "add" && !options.has("-u --update")) ||
    (isStash && options.has("-u -a --include-untracked --all"));
  return uncommittedIn(root)
    .filter((path) => (untracked.has(path) ? takesUntracked : verb !== "clean"))
    .map((path) => `${root}/${path}`)
    .filter(isHit);
}

/** Only where it tests nothing but names and the type. */
function byFind({ args, cwd }: Run): string[] {
  const action = args.findIndex((arg) => isAmong(arg, "-delete -exec -execdir"));
  const first = args.findIndex((arg) => /^[-(!]/.test(arg));
  const tests = args.slice(first, action);
  const [program = "", ...rest] = args.slice(action + 1);
  const writes =
    args[action] === "-delete" ||
    isAmong(program, "rm mv perl") ||
    (program === "sed" && rest.some((arg) => /^-.*i/i.test(arg))) ||
    rewrites(program, rest);
  const isSimple = tests.every(
    (arg, at) => at % 2 === 1 || arg === "-name" || (arg === "-type" && tests[at + 1] === "f"),
  );
  if (action < 0 || !writes || !isSimple) return [];
  const names = tests.filter((_, at) => tests[at - 1] === "-name");
  return (first > 0 ? args.slice(0, first) : ["."])
    .flatMap((folder) => filesAt(absolute(folder, cwd)))
    .filter((path) => names.every((name) => fitsGlob(basename(path), name)));
}

function byRewriter({ program, args, cwd }: Run): string[] {
  if (!rewrites(program, args)) return [];
  const paths = args.filter((arg) => !arg.startsWith("-")).map((arg) => absolute(arg, cwd));
  return paths.filter((path) => program === "touch" || kindOf(path)).flatMap(filesAt);
}

export async function sweptBy(run: Run, project: Project): Promise<string[]> {
  if (
    run.remote ||
    !project.commonDir ||
    [run.cwd, ...(run.program === "git" ? [] : run.args)].some((word) => word.includes(UNKNOWN))
  )
    return [];
  try {
    return run.program === "git" ? await byGit(run, project) : run.program === "find" ? byFind(run) : byRewriter(run);
  } catch {
    // A folder that is in no repository.
    return [];
  }
}

/** The folders that git would remove, even if they are worktrees. */
export function worktreesRemovedBy(run: Run, workspaces: string[]): string[] {
  if (run.program !== "git" || run.remote) return [];
  const { verb, args, cwd } = gitCommand(run.args, run.cwd);
  const options = new Options(args, { valued: "-e" });
  const [first = "", second] = options.operands;
  if (verb === "worktree" && isAmong(first, "remove move") && second)
    return workspaces.filter((path) => path === absolute(second, cwd) || path.endsWith(`/${second}`));
  const forces = args.flatMap((arg) =>
    arg === "--force" ? [arg] : /^-\w/.test(arg) ? (arg.match(/f/g) ?? []) : [],
  ).length;
  const folders = first ? options.operands.map((path) => absolute(path, cwd)) : [cwd];
  return verb === "clean" && forces > 1 && !options.has("-n --dry-run")
    ? workspaces.filter((path) => path !== cwd && folders.some((folder) => isWithin(path, folder)))
    : [];
}
