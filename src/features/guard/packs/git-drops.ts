import { type GitRun, gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { look, uncommittedUnder } from "../../../core/worktree/repository.ts";
import { keptBy } from "../kept-work.ts";
import { ASK_THE_USER, type Rule, type Subject } from "../rule.ts";
import { isThrowaway } from "./git-discards.ts";

/** How many commits these branches hold that no other branch, tag or remote does, nor the place that they move to. */
function strandedCommits(cwd: string, names: string[], movedTo?: string): number {
  const branches = names.map((name) => (name === "HEAD" && look(cwd, ["branch", "--show-current"]).trim()) || name);
  const tips = branches.map((branch) => (branch === "HEAD" ? branch : `refs/heads/${branch}`));
  const others = [...branches.map((branch) => `--exclude=${branch}`), "--branches", "--tags", "--remotes"];
  return Number(
    look(cwd, [
      "rev-list",
      "--count",
      "--ignore-missing",
      ...tips,
      "--not",
      ...(movedTo ? [movedTo] : []),
      ...others,
      "--",
    ]),
  );
}

/** The branches that a command deletes or moves, and where to. */
function leftBy({ verb, args }: GitRun): [branches: string[], movedTo?: string] | undefined {
  const options = new Options(args, { valued: verb === "update-ref" ? "-m" : "" });
  const { operands } = options;
  const [first, second] = operands;
  if (first === undefined) return undefined;
  switch (verb) {
    case "branch": {
      const isForced = options.has("-f --force");
      if (options.has("-r --remotes")) return undefined;
      if (options.has("-D") || (isForced && options.has("-d --delete"))) return [operands];
      if (options.has("-M -C")) return [[second ?? first], second ? first : "HEAD"];
      return isForced ? [[first], second ?? "HEAD"] : undefined;
    }
    case "checkout":
    case "switch":
      return options.has("-B -C") && operands.length <= 2 ? [[first], second ?? "HEAD"] : undefined;
    case "update-ref":
      return second && /^(?:HEAD$|refs\/heads\/)/.test(first)
        ? [[first.replace("refs/heads/", "")], second]
        : undefined;
    case "fetch": {
      const forced = operands.filter(
        (spec) => /^[^*]+:[^*]+$/.test(spec) && (spec.startsWith("+") || options.has("-f --force")),
      );
      const branches = forced.map((spec) => spec.replace(/^.*:(?:refs\/heads\/)?/, ""));
      return branches.length > 0 ? [branches] : undefined;
    }
    case "reset":
      return options.has("--hard --keep") && first !== "HEAD" ? [["HEAD"], first] : undefined;
    default:
      return undefined;
  }
}

function dropped(run: GitRun, { runs }: Subject): string | undefined {
  const { verb, args, cwd, order } = run;
  const [first] = new Options(args).operands;
  if (verb === "stash" && (first === "drop" || first === "clear")) {
    const earlier = runs.slice(0, order);
    const isJustStashed = (): boolean =>
      gitRuns({ runs: earlier })
        .findLast((one) => one.verb === "stash")
        ?.args.includes("apply") === false && uncommittedUnder(cwd, []).some(keptBy(earlier));
    return look(cwd, ["stash", "list"]) !== "" || isJustStashed()
      ? `\`git stash ${first}\` would throw away stashed work.`
      : undefined;
  }
  const left = leftBy(run);
  const count = left ? strandedCommits(cwd, ...left) : 0;
  return count > 0 ? `\`git ${verb}\` would leave ${count} commit${count === 1 ? "" : "s"} on no branch.` : undefined;
}

export const gitDrop: Rule = {
  name: "git-drop",
  summary: "A stash is dropped, or commits are left on no branch.",
  level: "ask",
  judge(subject) {
    for (const run of gitRuns(subject)) {
      const what = !run.remote && !isThrowaway(run.cwd, subject) && dropped(run, subject);
      if (what)
        return {
          what,
          advice: `To keep them, name them first, as with \`git branch keep-this ${run.verb === "stash" ? "stash@{0}" : "COMMIT"}\`. ${ASK_THE_USER}`,
        };
    }
    return undefined;
  },
};
