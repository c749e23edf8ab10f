import { realOf } from "../../../core/shell/disk.ts";
import type { Write } from "../../../core/shell/effects.ts";
import { isOutput } from "../../../core/shell/file-kinds.ts";
import { isDevice, isScratch } from "../../../core/shell/paths.ts";
import { shownList } from "../../../core/shell/wording.ts";
import { byWorktree, ignoredAmong, trackedAmong } from "../../../core/worktree/repository.ts";
import type { Pack, Subject } from "../rule.ts";

const OVERRIDE = "#RUTTER-FORCE #Reason: <why, in two or more words>";

/** Git applies a patch exactly or not at all, and a line added to an ignore file matches nothing that it could spoil. */
function isSafe({ by, how, path, typed }: Write): boolean {
  if (by === "git" && how === "in-place") return true;
  return typed?.append === true && /\/(?:\.[\w-]*ignore|info\/exclude)$/.test(path) && !/^!.*\.env$/m.test(typed.text);
}

/** The files among these writes that someone authored. A copy counts only where it replaces a tracked file. */
function authored(writes: Write[], { surroundings }: Subject): string[] {
  const real = writes
    .map((write) => ({ ...write, path: realOf(write.path, true) }))
    .filter(({ path }) => !isScratch(path, surroundings));
  return [...byWorktree(real, surroundings.home)].flatMap(([root, inRoot]) => {
    // A log or a process id is nobody's writing, unless git tracks it.
    const paths = (isCopy: boolean): string[] => [
      ...new Set(
        inRoot
          .filter(({ how, path }) => (how === "copy" || isOutput(path, surroundings, root)) === isCopy)
          .map(({ path }) => path),
      ),
    ];
    const edited = paths(false);
    if (!root) return edited;
    const ignored = edited.length > 0 ? ignoredAmong(root, edited) : [];
    return [...edited.filter((path) => !ignored.includes(path)), ...trackedAmong(root, paths(true))];
  });
}

export const edits: Pack = {
  name: "edits",
  rules: [
    {
      name: "shell-edit",
      summary: "A shell command or inline script rewrites an authored file, unseen.",
      level: "deny",
      judge(subject) {
        const writes = subject.writes.filter(
          (write) =>
            write.how !== "output" && write.how !== "tool" && !write.remote && !isDevice(write.path) && !isSafe(write),
        );
        const paths = writes.length > 0 ? authored(writes, subject) : [];
        if (paths.length === 0) return undefined;
        const by = [
          ...new Set(writes.map((write) => (write.how === "typed" || !write.by ? "a redirection" : write.by))),
        ].join(" and ");
        return {
          what: `This would write ${shownList(paths, subject.surroundings)} through ${by}, where a wrong match or a bad quote goes unseen.`,
          advice:
            "Read the file, then change or create it with your own file tool. Scratch files can go under /tmp. If " +
            `the shell really is the right tool, as for one rename across many files, end the command with the comment: ${OVERRIDE}`,
          paths,
        };
      },
    },
  ],
};
