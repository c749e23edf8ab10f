import { kindOf } from "../../../core/shell/disk.ts";
import { UNKNOWN } from "../../../core/shell/effects.ts";
import { type GitRun, gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { look } from "../../../core/worktree/repository.ts";
import { ASK_THE_USER, type Finding, type Rule, type Subject } from "../rule.ts";

export const PUSH_SYNTAX = { valued: "-o --push-option --repo" };

/** By its name, a branch that others build on, or a tag. */
export const isSharedBranch = (name: string): boolean =>
  /^(?:main|master|trunk|default|dev|develop|development|next|stable|staging|prod|production|releases?(?:[/-].*)?|v?\d+\.[\dx.]+|refs\/.*)$|\*/.test(
    name,
  );

/** An earlier part of the command may have moved to another. */
function branchAt(push: GitRun, subject: Subject): string {
  for (const { verb, args, cwd } of gitRuns({ runs: subject.runs.slice(0, push.order) }).reverse()) {
    const options = new Options(args, { valued: "-b -B -c -C --onto -X -x" });
    const named = verb === "rebase" ? options.operands[1] : (options.value("-b -B -c -C") ?? options.operands[0]);
    const moves = /^(?:checkout|switch|rebase)$/.test(verb) && !options.has("--ours --theirs") && !args.includes("--");
    if (moves && cwd === push.cwd && named && !kindOf(`${cwd}/${named}`)) return named === "-" ? UNKNOWN : named;
  }
  return look(push.cwd, ["branch", "--show-current"]).trim();
}

/** Who else wrote commits that the remote's branch has, and that would be gone from it. */
function othersOverwritten(cwd: string, local: string, tracking: string): string[] {
  const authors = (...args: string[]): string[] =>
    look(cwd, ["log", "--format=%ae", "--ignore-missing", ...args, "--"]).match(/.+/g) ?? [];
  const dropped = authors("--cherry-pick", "--right-only", "--no-merges", `${local}...${tracking}`);
  if (dropped.length === 0) return [];
  const own = [look(cwd, ["config", "user.email"]).trim(), ...authors("-1", local)];
  return [...new Set(dropped)].filter((author) => !own.includes(author));
}

function leaseHarm(push: GitRun, [remote = "origin", ...refspecs]: string[], subject: Subject): string | undefined {
  const { cwd } = push;
  const canLook = !push.remote && kindOf(cwd) !== undefined;
  const refField = (field: string, ref: string): string =>
    canLook ? look(cwd, ["for-each-ref", `--format=%(${field})`, ref]).trim() : "";
  const isByGit = subject.runs[push.order]?.argsFrom?.some((source) => Object(source).program === "git");
  for (const refspec of refspecs.length > 0 ? refspecs : [""]) {
    const [from = "", to] = refspec.replaceAll("refs/heads/", "").split(":");
    const isCurrent = from === "" || from === "HEAD" || from === "@" || (from === UNKNOWN && isByGit);
    const local = isCurrent ? branchAt(push, subject) : from;
    const target = to ?? ((refspec === "" && refField("push:lstrip=3", `refs/heads/${local}`)) || local);
    if (target === "" || target.includes(UNKNOWN)) throw new Error("the branch is known only when it runs");
    if (isSharedBranch(target) || refField("symref:lstrip=3", `refs/remotes/${remote}/HEAD`) === target)
      return `A forced push would rewrite ${target}, which other people build on.`;
    const tracking = `refs/remotes/${remote}/${target}`;
    const others = refField("refname", tracking) ? othersOverwritten(cwd, local || "HEAD", tracking) : [];
    if (others.length > 0)
      return `A forced push would remove commits by ${others.slice(0, 3).join(", ")} from ${target}.`;
  }
  return undefined;
}

function harmOf(push: GitRun, subject: Subject): Finding | undefined {
  const options = new Options(push.args, PUSH_SYNTAX);
  if (options.has("-n --dry-run")) return undefined;
  const isLeased = options.has("--force-with-lease");
  if (
    options.has("-f --force --mirror") ||
    options.operands.some((ref) => ref.startsWith("+")) ||
    (isLeased && options.has("--all --branches --tags"))
  )
    return {
      what: "A forced push would overwrite commits on the remote, other people's too.",
      advice:
        "For a feature branch of your own, name it and use --force-with-lease alone. Otherwise bring the remote's " +
        "commits in with `git pull --no-rebase` and push as usual, or push to a new branch.",
    };
  const what = isLeased && leaseHarm(push, options.operands, subject);
  return what ? { what, advice: `Push to a new branch instead. ${ASK_THE_USER}` } : undefined;
}

export const forcePush: Rule = {
  name: "force-push",
  summary: "A forced or mirroring push, unless it has a lease and goes to one's own feature branch.",
  level: "deny",
  judge: (subject) =>
    gitRuns(subject)
      .map((run) => (run.verb === "push" ? harmOf(run, subject) : undefined))
      .find(Boolean),
};
