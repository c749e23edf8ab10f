import { isRead, type Source } from "../../../core/shell/effects.ts";
import { gitRuns } from "../../../core/shell/git-runs.ts";
import { Options } from "../../../core/shell/options.ts";
import { isScratch, isWithin } from "../../../core/shell/paths.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { uncommittedUnder } from "../../../core/worktree/repository.ts";
import { adviceToKeep, keptBy } from "../kept-work.ts";
import type { Rule } from "../rule.ts";

function printsCommits(source: Source): boolean {
  const [run] = typeof source === "string" || isRead(source) ? [] : gitRuns({ runs: [source] });
  return (
    run?.verb === "show" || run?.verb === "format-patch" || run?.args.some((arg) => /\w\.\.+\w/.test(arg)) === true
  );
}

export const reversePatch: Rule = {
  name: "reverse-patch",
  summary: "A patch is applied in reverse to files that hold uncommitted work.",
  level: "ask",
  judge(subject) {
    const { runs, writes, surroundings } = subject;
    const patched = writes.filter(
      ({ by, how, path }) => by === "git" && how === "in-place" && !isScratch(path, surroundings),
    );
    for (const { verb, args, cwd, remote, order } of patched.length > 0 ? gitRuns(subject) : []) {
      if (verb !== "apply" || remote || !new Options(args).has("-R --reverse")) continue;
      const { inputFrom = [], onlyReads } = runs[order] ?? {};
      if (onlyReads || (inputFrom.length > 0 && inputFrom.every(printsCommits))) continue;
      const isKept = keptBy(runs.slice(0, order));
      const changes = uncommittedUnder(cwd, [])
        .filter((change) => (change.staged || change.unstaged) && !isKept(change))
        .filter(({ path }) => patched.some((write) => isWithin(path, write.path)));
      const paths = changes.map(({ path }) => path);
      if (paths.length === 0) continue;
      const what = `\`git apply --reverse\` could take back uncommitted work in ${shownList(paths, surroundings)}.`;
      return { what, advice: adviceToKeep(changes, subject), paths };
    }
    return undefined;
  },
};
