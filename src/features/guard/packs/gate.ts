import { gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { look } from "../../../core/worktree/repository.ts";
import type { Rule, Subject } from "../rule.ts";

const GATE_SETTING = /^(?:core\.hookspath|rutter(?:\.gate)?)(?:=|$)/i;

function skipsGate(subject: Subject): string | undefined {
  const { runs, command, writes, deletes } = subject;
  const commits = gitRuns(subject).filter(({ verb }) => verb === "commit" || verb === "merge");
  const flagged = commits.some(({ verb, args }) =>
    new Options(args, { valued: "-m -F -C -c -t --message --file", attached: "uS" }).has(
      `--no-verify --no-verif --no-veri${verb === "commit" ? " -n" : ""}`,
    ),
  );
  const isRedirected =
    commits.length > 0 &&
    runs.some(
      ({ program, args }) =>
        program === "git" && args.some((arg, at) => args[at - 1] === "-c" && GATE_SETTING.test(arg)),
    );
  if (flagged || isRedirected || (commits.length > 0 && /\bHUSKY=["']?0/.test(command)))
    return "This commit would skip the commit gate.";
  const isSet = gitRuns(subject).some(({ verb, args }) => {
    const at = verb === "config" ? args.findIndex((arg) => GATE_SETTING.test(arg)) : -1;
    return at >= 0 && (at < args.length - 1 || args.some((arg) => /^-*(?:unset|remove)/.test(arg)));
  });
  const isHook = [...writes, ...deletes].some(({ path }) =>
    /\/commit-msg(?:\.legacy)?$|\/(?:\.git\/hooks|\.husky)(?:\/\*)?$|\/\.git\/config$/.test(path),
  );
  return isSet || isHook ? "This could switch the commit gate off." : undefined;
}

export const skipGate: Rule = {
  name: "skip-gate",
  summary: "Skipping or unwiring the commit gate, where it is wired.",
  level: "ask",
  judge(subject) {
    const { root, commonDir } = subject.project;
    const what = commonDir && skipsGate(subject);
    if (!what || !look(root, ["config", "--get", "rutter.gate"])) return undefined;
    return { what, advice: "Commit as usual, and mend what the gate names. If a rule is wrong, tell the user." };
  },
};
