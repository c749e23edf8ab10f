import type { Run } from "../../core/shell/effects.ts";
import { gitRuns } from "../../core/shell/git-runs.ts";
import { Options } from "../../core/shell/options.ts";
import { secretKind } from "../../core/shell/secret-files.ts";
import { type Uncommitted, worktreeRootOf } from "../../core/worktree/repository.ts";
import type { Subject } from "./rule.ts";

/** Which changes the stashes and commits among these runs, earlier in the same command, have put away. */
export function keptBy(runs: Run[]): (change: Uncommitted) => boolean {
  const none = { tracked: false, untracked: false, ignored: false, added: false };
  const byRoot = new Map<string, typeof none>();
  for (const { verb, args, cwd, remote } of gitRuns({ runs })) {
    const root = !remote && (verb === "stash" || verb === "add" || verb === "commit") && worktreeRootOf(cwd);
    if (!root) continue;
    const kept = byRoot.get(root) ?? { ...none };
    byRoot.set(root, kept);
    const options = new Options(args, { valued: "-m -F --message" });
    const [first = "push", ...rest] = options.operands;
    const isWholeTree = options.operands.length === 0 || (rest.length === 0 && first === "." && cwd === root);
    if (verb === "add") kept.added ||= isWholeTree && (first === "." || options.has("-A --all"));
    else if (verb === "commit") {
      kept.tracked ||= isWholeTree && (kept.added || options.has("-a --all"));
      kept.untracked ||= isWholeTree && kept.added;
    } else if (first === "pop" || first === "drop" || first === "clear") byRoot.delete(root);
    else if ((first === "save" || (first === "push" && rest.length === 0)) && !options.has("-p -S --patch --staged")) {
      kept.tracked = true;
      kept.untracked ||= options.has("-u -a --include-untracked --all");
      kept.ignored ||= options.has("-a --all");
    }
  }
  return ({ root, untracked, ignored }) =>
    byRoot.get(root)?.[ignored ? "ignored" : untracked ? "untracked" : "tracked"] ?? false;
}

export function adviceToKeep(changes: Uncommitted[], { surroundings }: Subject): string {
  if (changes.some(({ path }) => secretKind(path, surroundings.home, false))) {
    return "Git holds no copy of ignored secrets. Name the files to remove without them, or ask the user.";
  }
  if (changes.some(({ ignored }) => ignored))
    return "Git holds no copy of what it ignores. Leave that out, or move it aside, or ask the user.";
  return "Keep the work first with `git stash push --include-untracked`, or commit it, or ask the user.";
}
