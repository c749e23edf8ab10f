import { dirname } from "node:path";
import { listMatcherOf } from "../../../core/base/globs.ts";
import { kindOf, readStart } from "../../../core/shell/disk.ts";
import { UNKNOWN } from "../../../core/shell/effects.ts";
import { type GitRun, gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { absolute, hasWildcard, isScratch, isWithin, withStars } from "../../../core/shell/paths.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { type Uses, useOf } from "../../../core/shell/uses.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { changesInWorktreesUnder, type Uncommitted, uncommittedUnder } from "../../../core/worktree/repository.ts";
import { dataIn } from "../ignored-data.ts";
import { adviceToKeep, keptBy } from "../kept-work.ts";
import { ASK_THE_USER, type Finding, firstRun, type Rule, type Subject } from "../rule.ts";
import { isWork } from "./deletes.ts";
import { CLAUDE_HOOK_FILES, OTHER_HOOK_FILES } from "./hook-files.ts";

/** Which changes a git command throws away, among which paths. */
interface Discard {
  takes(change: Uncommitted): boolean;
  pathspecs: string[];
  cwd?: string;
  /** It also removes the worktrees that lie in this one. */
  takesWorktrees?: boolean;
}

const tracked = (change: Uncommitted): boolean => change.staged || change.unstaged;
const unstaged = (change: Uncommitted): boolean => change.unstaged;
/** Choosing a side of a conflict also puts back every other file that is named. */
const besideConflicts = (change: Uncommitted): boolean => change.unstaged && !change.unmerged;
const EVERYTHING: Discard = { takes: tracked, pathspecs: [] };

/** Where the project itself lies in a temp folder, the repositories beside it are as real as it is. */
export function isThrowaway(cwd: string, { surroundings }: Subject): boolean {
  const parent = dirname(surroundings.root);
  return isScratch(cwd, surroundings) && (surroundings.scratchDirs.includes(parent) || dirname(cwd) !== parent);
}

function sideOf(operands: string[]): Discard | undefined {
  // A file that is named by itself is one in conflict, or soon will be.
  const pathspecs = operands.filter((operand) => operand === "." || operand.endsWith("/") || operand.includes("*"));
  return pathspecs.length > 0 ? { takes: besideConflicts, pathspecs } : undefined;
}

/** Whether an earlier part of the command may have ended the rules by which git ignores files. */
function endsIgnoring(run: GitRun, { runs, deletes, writes }: Subject): boolean {
  const isRules = (path: string): boolean => /\/(?:\.gitignore|\.git\/info\/exclude)$/.test(path);
  return (
    deletes.some(
      ({ path, order }) => order <= run.order && (isRules(path) || isWithin(run.cwd, path.replace(/\/\.?\*$/, ""))),
    ) ||
    writes.some(({ path, typed }) => isRules(path) && !typed?.append) ||
    gitRuns({ runs: runs.slice(0, run.order) }).some(
      ({ verb, args }) =>
        (verb === "switch" && args.includes("--orphan")) ||
        (isAmong(verb, "checkout restore") && args.includes(".gitignore")),
    )
  );
}

function clean(run: GitRun, subject: Subject): Discard | undefined {
  const options = new Options(run.args, { valued: "-e --exclude" });
  if (options.has("-n --dry-run -i")) return undefined;
  const spared = options.values("-e --exclude").map((pattern) => `:(exclude)${pattern}`);
  // Git lists an ignored folder even where a pathspec leaves it out.
  const isListed = listMatcherOf(options.has("-X") ? [] : options.values("-e --exclude"));
  const isSpared = ({ root, path }: Uncommitted): boolean =>
    kindOf(path) === "folder" && isListed(`${path.slice(root.length + 1)}/`);
  const takesIgnored = options.has("-x -X") || endsIgnoring(run, subject);
  const isUntracking = gitRuns({ runs: subject.runs.slice(0, run.order) }).some(
    ({ verb, args }) => verb === "rm" && args.includes("--cached"),
  );
  // Git lists an ignored folder whole, though only a part of it is named. In a pathspec a star crosses folders.
  const targets = options.operands.map((operand) => absolute(operand.replace(/^\*/, "**/*"), run.cwd));
  const isBeside = (change: Uncommitted): boolean =>
    targets.length > 0 &&
    targets.every((target) => /\/\*\*\/\*\.\w+$/.test(target) || target.startsWith(`${change.path}/`)) &&
    kindOf(change.path) === "folder" &&
    !targets.some((target) => dataIn(change, target));
  return {
    takes: (change) =>
      change.ignored
        ? takesIgnored && !isSpared(change) && !isBeside(change)
        : !options.has("-X") && (change.untracked || isUntracking),
    pathspecs: [...(options.operands.length > 0 ? options.operands : ["."]), ...spared],
    takesWorktrees: options.values("-f --force").length > 1,
  };
}

const HOOK_FILES = [...CLAUDE_HOOK_FILES, ...OTHER_HOOK_FILES];

/** An install keeps its hooks out of git, so cleaning ignored files would switch Rutter off. */
const holdsOwnHooks = ({ root, path }: Uncommitted): boolean =>
  HOOK_FILES.some((file) => isWithin(`${root}/${file}`, path) && readStart(`${root}/${file}`)?.includes("--harness"));

function checkout({ args, cwd }: GitRun): Discard | undefined {
  const options = new Options(args, { valued: "-b -B --orphan" });
  const { operands, beforeDashes } = options;
  if (options.has("-p --patch")) return undefined;
  if (options.has("--ours --theirs")) return sideOf(operands);
  const isPath = (operand: string): boolean =>
    hasWildcard(operand) || operand.startsWith(":") || kindOf(absolute(operand, cwd)) !== undefined;
  // A variable's value is far more often a branch than a file.
  const refs =
    beforeDashes ?? (operands[0] !== undefined && (operands[0].includes(UNKNOWN) || !isPath(operands[0])) ? 1 : 0);
  const pathspecs = options.has("-b -B") ? [] : operands.slice(refs);
  if (pathspecs.length > 0) return { takes: refs > 0 ? tracked : unstaged, pathspecs };
  return options.has("-f --force") ? EVERYTHING : undefined;
}

function discardOf(run: GitRun, subject: Subject): Discard | undefined {
  if (run.verb === "clean") return clean(run, subject);
  if (run.verb === "checkout") return checkout(run);
  const options = new Options(run.args, { valued: "-s -c -C --source" });
  const { operands } = options;
  const isForced = options.has("-f --force");
  switch (run.verb) {
    case "reset":
      return options.has("--hard --merge") ? EVERYTHING : undefined;
    case "switch":
      return isForced || options.has("--discard-changes") ? EVERYTHING : undefined;
    case "restore": {
      if (options.has("--ours --theirs")) return sideOf(operands);
      const fromIndexAlone = !options.has("-S --staged -s --source");
      const touchesFiles = !options.has("-S --staged") || options.has("-W --worktree");
      return touchesFiles && !options.has("-p --patch")
        ? { takes: fromIndexAlone ? unstaged : tracked, pathspecs: operands }
        : undefined;
    }
    case "rm":
      return isForced && !options.has("--cached -n --dry-run") ? { takes: tracked, pathspecs: operands } : undefined;
    case "read-tree":
      return options.has("-u") && options.has("--reset") ? EVERYTHING : undefined;
    case "checkout-index":
      return isForced && !options.has("--prefix") ? { takes: unstaged, pathspecs: operands } : undefined;
    case "worktree":
    case "submodule": {
      if (isForced && operands[0] === "update")
        return { takes: ({ unstaged, path }) => unstaged && kindOf(path) === "folder", pathspecs: operands.slice(1) };
      const removes = isForced && (operands[0] === "remove" || operands[0] === "deinit");
      return removes ? { takes: () => true, pathspecs: [], cwd: absolute(operands[1] ?? "*", run.cwd) } : undefined;
    }
    default:
      return undefined;
  }
}

function discardedWork(run: GitRun, subject: Subject): Finding | undefined {
  const discard = discardOf(run, subject);
  const cwd = discard?.cwd ?? run.cwd;
  if (!discard || isThrowaway(cwd, subject)) return undefined;
  if (run.remote)
    return {
      what: `\`git ${run.verb}\` would discard changes on another machine, where the guard cannot look.`,
      advice: ASK_THE_USER,
    };
  const earlier = subject.runs.slice(0, run.order);
  const isFreshClone =
    !kindOf(cwd) && gitRuns({ runs: earlier }).some(({ verb }) => verb === "clone" || verb === "worktree");
  if (isFreshClone) return undefined;
  const changes = uncommittedUnder(cwd, discard.pathspecs.map(withStars), "dirty");
  const isKept = keptBy(earlier);
  const taken = changes.filter((change) => discard.takes(change) && !isKept(change));
  const inWorktrees =
    discard.takesWorktrees && taken[0]
      ? changesInWorktreesUnder(
          taken[0].root,
          taken.map(({ path }) => path),
        )
      : [];
  const lost = [...taken, ...inWorktrees].filter((change) => isWork(change, subject));
  const paths = lost.map(({ path }) => path);
  const hooks = run.verb === "clean" && taken.find(holdsOwnHooks);
  if (paths.every((path) => hooks && path === hooks.path)) {
    if (!hooks) return undefined;
    return {
      what: `\`git clean\` would delete ${shownList([hooks.path], subject.surroundings)}, which holds Rutter's hooks.`,
      advice: "Name the folders to clean, or spare that path with -e.",
    };
  }
  return {
    what: `\`git ${run.verb}\` would discard uncommitted work in ${shownList(paths, subject.surroundings)}.`,
    advice: adviceToKeep(lost, subject),
    paths,
  };
}

/** Git's add-ons, its other front ends and other version control, whose state the guard does not read. */
const OTHER_DISCARDS: Uses = {
  git: "clear|clear-soft|obliterate|reset-file, undo --hard, lfs prune -f|--force, annex drop --force",
  gh: "pr checkout -f|--force, repo sync --force",
  jj: "abandon|restore, op|operation abandon|restore",
  "hg sl":
    "revert -a|--all|-C|--no-backup, update|up|checkout|goto -C|--clean, purge|clean !-p|--print, strip|rollback",
  svn: "revert, cleanup --remove-unversioned|--remove-ignored",
  "p4 fossil bzr": "revert|clean|clean-tree !-n|-a",
  dvc: "gc|destroy, checkout|pull -f|--force, remove --outs",
  "yadm dolt": "reset --hard, clean",
  repo: "sync --force-sync|--force-checkout|--force-remove-dirty",
};

export const DISCARD_RULES: Rule[] = [
  {
    name: "git-discard",
    summary: "A reset, checkout, restore or clean throws away uncommitted work.",
    level: "ask",
    judge(subject) {
      for (const run of gitRuns(subject)) {
        const finding = discardedWork(run, subject);
        if (finding) return finding;
      }
      return firstRun(subject, (run) =>
        useOf(run, OTHER_DISCARDS)?.concat(" would discard work that may be nowhere else."),
      );
    },
  },
];
