import { kindOf } from "../../../core/shell/disk.ts";
import { gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { absolute } from "../../../core/shell/paths.ts";
import type { Uses } from "../../../core/shell/uses.ts";
import { useOf } from "../../../core/shell/uses.ts";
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

const UNINSTALLS: Uses = { "pre-commit prek lefthook husky overcommit": "uninstall|--uninstall" };

/** The hook's name, if the project has one of these. */
function hookAmong(names: string[], root: string): string | undefined {
  const folder = absolute(look(root, ["rev-parse", "--git-path", "hooks"]).trim(), root);
  return names.find((name) => kindOf(`${folder}/${name}`));
}

function skipsOwnHook(subject: Subject): string | undefined {
  const isPush = gitRuns(subject).some(({ verb, args }) => verb === "push" && args.includes("--no-verify"));
  const isCommit = subject.runs.some((run) => useOf(run, UNINSTALLS)) || skipsGate(subject) !== undefined;
  const names = [...(isCommit ? ["pre-commit", "commit-msg"] : []), ...(isPush ? ["pre-push"] : [])];
  const hook = names.length > 0 && hookAmong(names, subject.project.root);
  return hook ? `This would skip or remove the project's ${hook} hook.` : undefined;
}

export const skipGate: Rule = {
  name: "skip-gate",
  summary: "Skipping or unwiring the commit gate or the project's own git hooks, where there are any.",
  level: "ask",
  judge(subject) {
    const { root, commonDir } = subject.project;
    if (!commonDir) return undefined;
    const skipped = skipsGate(subject);
    const what = skipped && look(root, ["config", "--get", "rutter.gate"]) ? skipped : skipsOwnHook(subject);
    return what
      ? { what, advice: "Go on as usual, and mend what the hook names. If it is wrong, tell the user." }
      : undefined;
  },
};
