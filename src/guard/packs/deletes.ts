import { fs, kindOf } from "../../shell/disk.ts";
import { type Delete, UNKNOWN } from "../../shell/effects.ts";
import { fixedPart, hasWildcard, isDevice, isScratch, isUnresolved, isWithin, nameOf } from "../../shell/paths.ts";
import { isAmong } from "../../shell/table.ts";
import { isRegenerable, secretKind } from "../file-kinds.ts";
import { byWorktree, type Change, changesIn, pathspecsOf, realOf } from "../repository.ts";
import { ASK_THE_USER, type Finding, type Rule, type Subject } from "../rule.ts";
import { listed } from "../wording.ts";

const SYSTEM_FOLDERS =
  "bin boot dev etc home lib lib64 opt proc root sbin srv sys usr var Users System Library Applications";

export const KEEP_IT_FIRST =
  "Keep the work first with `git stash push --include-untracked`, or commit it, or ask the user.";

/** `/etc` for `/etc`, `/etc/*` and what find picks there: the folder that loses all that it holds. */
const emptied = (path: string): string => path.replace(/(\/(\*\*|\.?\*|\.\[!\.\]\*))+$/, "") || "/";

function isSystemWide({ path, recursive, moved }: Delete): boolean {
  const [, top = "", below] = emptied(path).split("/");
  return (
    (recursive || path.endsWith("/**/*")) &&
    !moved &&
    !isUnresolved(path) &&
    below === undefined &&
    (top === "" || isAmong(top, SYSTEM_FOLDERS))
  );
}

/** Whether a change is work that nothing else holds. Of ignored files, only secrets cannot be made again. */
export function isWork({ path, staged, unstaged, untracked, ignored }: Change, { surroundings }: Subject): boolean {
  if (ignored) return secretKind(path, surroundings.home, false) !== undefined;
  const isBuilt = (): boolean =>
    path.slice(surroundings.root.length).split("/").slice(0, 3).some(isRegenerable) || isRegenerable(path);
  return staged || unstaged || (untracked && !isBuilt());
}

function takesHistory({ path, recursive }: Delete, root: string): boolean {
  if (isWithin(fixedPart(path), `${root}/.git`))
    return !path.endsWith(".lock") && !path.includes("/.git/hooks/") && !path.includes("/.git/rutter");
  const reachesDotGit =
    [root, `${root}/**/*`].includes(path) || (path.startsWith(`${root}/.`) && new Bun.Glob(path).match(`${root}/.git`));
  return (recursive || path.includes("**")) && (reachesDotGit || nameOf(path) === ".git");
}

function isBeyondDoubt(path: string, subject: Subject): boolean {
  // An empty file holds nothing, and one that the agent made and now names is its own to remove.
  return kindOf(path) === "file" && (fs().statSync(path).size === 0 || subject.isAgentsOwn(path));
}

function lostWork(deletes: Delete[], subject: Subject): Finding | undefined {
  const { surroundings } = subject;
  const name = (items: { path: string }[]): string =>
    listed(
      items.map(({ path }) => path),
      surroundings,
    );
  const lost: string[] = [];
  const unkept: Delete[] = [];
  for (const [root, inRoot] of byWorktree(deletes)) {
    if (!root) {
      const isAbsent = ({ path }: Delete): boolean =>
        isWithin(path, surroundings.root) && !hasWildcard(path) && !kindOf(path);
      unkept.push(...inRoot.filter((one) => !isAbsent(one) && !isRegenerable(emptied(one.path))));
      continue;
    }
    const whole = inRoot.filter((one) => takesHistory(one, root));
    if (whole.length > 0)
      return { what: `This would delete ${name(whole)}, and the repository's history with it.`, advice: ASK_THE_USER };
    const specs = inRoot
      .filter(({ path }) => hasWildcard(path) || kindOf(path))
      .flatMap(({ path, recursive }) => pathspecsOf(path, recursive));
    const changes = specs.length > 0 ? changesIn(root, specs) : [];
    // Git lists an ignored file that a glob only might match, and a shell's star passes over dot-files.
    const isHit = ({ path, ignored }: Change): boolean =>
      !ignored ||
      inRoot.some((one) => one.path === path || (one.recursive && !hasWildcard(one.path) && isWithin(path, one.path)));
    lost.push(...changes.filter((change) => isHit(change) && isWork(change, subject)).map(({ path }) => path));
  }
  if (unkept.length > 0) {
    return {
      what: `This would delete ${name(unkept)}, which no repository is known to hold a copy of.`,
      advice: `Name the exact files, or move them to a folder under /tmp instead. ${ASK_THE_USER}`,
    };
  }
  if (lost.length === 0) return undefined;
  return {
    what: `This ${deletes.some(({ path }) => path.includes(UNKNOWN)) ? "could" : "would"} delete uncommitted work in ${listed(lost, surroundings)}.`,
    advice: KEEP_IT_FIRST,
    paths: lost,
  };
}

export const DELETE_RULES: Rule[] = [
  {
    name: "delete-system",
    summary: "Recursive removal of the root or a system folder.",
    level: "deny",
    judge({ deletes, surroundings }) {
      const paths = deletes
        .filter((one) => isSystemWide(one) && emptied(one.path) !== surroundings.home)
        .map(({ path }) => path);
      if (paths.length === 0) return undefined;
      return {
        what: `This would delete ${listed(paths, surroundings)}, which the system needs.`,
        advice: "Name the exact folder that you mean.",
      };
    },
  },
  {
    name: "delete-work",
    summary: "A delete takes uncommitted work, a repository, or files outside any repository.",
    level: "ask",
    judge(subject) {
      const { surroundings } = subject;
      const deletes = subject.deletes.filter(({ moved, path }) => !moved && !isDevice(path));
      if (deletes.length === 0) return undefined;
      const away = deletes.filter(
        ({ remote, recursive, path }) =>
          remote && recursive && !path.startsWith("/tmp/") && !isRegenerable(emptied(path)),
      );
      if (away.length > 0) {
        const paths = listed(
          away.map(({ path }) => path.replace(/^\/(home\/)?remote\//, "")),
          surroundings,
        );
        return {
          what: `This would delete ${paths} on another machine, where the guard cannot look.`,
          advice: ASK_THE_USER,
        };
      }
      const local = deletes
        .filter(({ remote }) => !remote)
        .map((one) => ({ ...one, path: realOf(one.path, false) }))
        .filter(({ path }) => !isScratch(path, surroundings) && !isBeyondDoubt(path, subject));
      return lostWork(local, subject);
    },
  },
];
