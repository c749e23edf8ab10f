import { dirname } from "node:path";
import { kindOf } from "../../../core/shell/disk.ts";
import { UNKNOWN } from "../../../core/shell/effects.ts";
import { type GitRun, gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { absolute, hasWildcard, isScratch, withStars } from "../../../core/shell/paths.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { look, type Uncommitted, uncommittedUnder } from "../../../core/worktree/repository.ts";
import { adviceToKeep, keptBy } from "../kept-work.ts";
import { ASK_THE_USER, type Finding, type Rule, type Subject } from "../rule.ts";
import { isWork } from "./deletes.ts";

/** Which changes a git command throws away, among which paths. */
interface Discard {
  takes(change: Uncommitted): boolean;
  pathspecs: string[];
  cwd?: string;
}

const tracked = (change: Uncommitted): boolean => change.staged || change.unstaged;
const unstaged = (change: Uncommitted): boolean => change.unstaged;
const EVERYTHING: Discard = { takes: tracked, pathspecs: [] };

/** Where the project itself lies in a temp folder, the repositories beside it are as real as it is. */
function isThrowaway(cwd: string, { surroundings }: Subject): boolean {
  const parent = dirname(surroundings.root);
  return isScratch(cwd, surroundings) && (surroundings.scratchDirs.includes(parent) || dirname(cwd) !== parent);
}

function checkout({ args, cwd }: GitRun): Discard | undefined {
  const options = new Options(args, { valued: "-b -B --orphan" });
  const { operands, beforeDashes } = options;
  if (options.has("-p --patch --ours --theirs")) return undefined;
  const isPath = (operand: string): boolean =>
    hasWildcard(operand) || operand.startsWith(":") || kindOf(absolute(operand, cwd)) !== undefined;
  // A variable's value is far more often a branch than a file.
  const refs =
    beforeDashes ?? (operands[0] !== undefined && (operands[0].includes(UNKNOWN) || !isPath(operands[0])) ? 1 : 0);
  const pathspecs = options.has("-b -B") ? [] : operands.slice(refs);
  if (pathspecs.length > 0) return { takes: refs > 0 ? tracked : unstaged, pathspecs };
  return options.has("-f --force") ? EVERYTHING : undefined;
}

function discardOf(run: GitRun): Discard | undefined {
  if (run.verb === "checkout") return checkout(run);
  const options = new Options(run.args, { valued: "-e -s -c -C --exclude --source" });
  const { operands } = options;
  const isForced = options.has("-f --force");
  switch (run.verb) {
    case "reset":
      return options.has("--hard --merge") ? EVERYTHING : undefined;
    case "switch":
      return isForced || options.has("--discard-changes") ? EVERYTHING : undefined;
    case "restore": {
      const fromIndexAlone = !options.has("-S --staged -s --source");
      const touchesFiles = !options.has("-S --staged") || options.has("-W --worktree");
      return touchesFiles && !options.has("-p --patch --ours --theirs")
        ? { takes: fromIndexAlone ? unstaged : tracked, pathspecs: operands }
        : undefined;
    }
    case "clean": {
      const spared = options.values("-e --exclude").map((pattern) => `:(exclude)${pattern}`);
      const takes = ({ untracked, ignored }: Uncommitted): boolean =>
        (ignored && options.has("-x -X")) || (untracked && !options.has("-X"));
      return options.has("-n --dry-run -i")
        ? undefined
        : { takes, pathspecs: [...(operands.length > 0 ? operands : ["."]), ...spared] };
    }
    case "rm":
      return isForced && !options.has("--cached -n --dry-run") ? { takes: tracked, pathspecs: operands } : undefined;
    case "read-tree":
      return options.has("-u") && options.has("--reset") ? EVERYTHING : undefined;
    case "checkout-index":
      return isForced && !options.has("--prefix") ? { takes: unstaged, pathspecs: operands } : undefined;
    case "worktree":
    case "submodule": {
      const removes = isForced && (operands[0] === "remove" || operands[0] === "deinit");
      return removes ? { takes: () => true, pathspecs: [], cwd: absolute(operands[1] ?? "*", run.cwd) } : undefined;
    }
    default:
      return undefined;
  }
}

function discardedWork(run: GitRun, subject: Subject): Finding | undefined {
  const discard = discardOf(run);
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
  const paths = changes
    .filter((change) => discard.takes(change) && isWork(change, subject) && !isKept(change))
    .map(({ path }) => path);
  if (paths.length === 0) return undefined;
  return {
    what: `\`git ${run.verb}\` would discard uncommitted work in ${shownList(paths, subject.surroundings)}.`,
    advice: adviceToKeep(paths, subject),
    paths,
  };
}

/** How many commits these revisions hold that no other branch, tag or remote does. */
function strandedCommits(cwd: string, revisions: string[], leaving: string[]): number {
  const others = ["--not", ...leaving.map((branch) => `--exclude=${branch}`), "--branches", "--tags", "--remotes"];
  return Number(look(cwd, ["rev-list", "--count", "--ignore-missing", ...revisions, ...others, "--"]));
}

function droppedCommits({ verb, args, cwd }: GitRun): string | undefined {
  const options = new Options(args);
  const [first] = options.operands;
  if (verb === "stash" && (first === "drop" || first === "clear")) {
    return look(cwd, ["stash", "list"]) === "" ? undefined : `\`git stash ${first}\` would throw away stashed work.`;
  }
  let count = 0;
  if (
    verb === "branch" &&
    !options.has("-r --remotes") &&
    (options.has("-D") || (options.has("-d --delete") && options.has("-f --force")))
  ) {
    count = strandedCommits(
      cwd,
      options.operands.map((branch) => `refs/heads/${branch}`),
      options.operands,
    );
  } else if ((verb === "checkout" || verb === "switch") && options.has("-B -C") && options.operands.length === 2) {
    count = strandedCommits(cwd, [`refs/heads/${first}`, `^${options.operands[1]}`], [first ?? ""]);
  } else if (verb === "reset" && options.has("--hard") && first !== undefined && first !== "HEAD") {
    count = strandedCommits(cwd, ["HEAD", `^${first}`], [look(cwd, ["branch", "--show-current"]).trim() || "HEAD"]);
  }
  return count > 0 ? `\`git ${verb}\` would leave ${count} commit${count === 1 ? "" : "s"} on no branch.` : undefined;
}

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
      return undefined;
    },
  },
  {
    name: "git-drop",
    summary: "A stash is dropped, or commits are left on no branch.",
    level: "ask",
    judge(subject) {
      for (const run of gitRuns(subject)) {
        const what = !run.remote && !isThrowaway(run.cwd, subject) && droppedCommits(run);
        if (what)
          return {
            what,
            advice: `To keep them, name them first, as with \`git branch keep-this ${run.verb === "stash" ? "stash@{0}" : "COMMIT"}\`. ${ASK_THE_USER}`,
          };
      }
      return undefined;
    },
  },
];
