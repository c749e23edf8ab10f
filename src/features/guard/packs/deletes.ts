import { statSync } from "node:fs";
import { dirname } from "node:path";
import { fitsGlob } from "../../../core/base/globs.ts";
import { asSpelledOnDisk, isProgram, kindOf, realOf } from "../../../core/shell/disk.ts";
import { type Delete, UNKNOWN } from "../../../core/shell/effects.ts";
import { isDatabase, isOutput, isRegenerable } from "../../../core/shell/file-kinds.ts";
import {
  asGlob,
  fixedPart,
  hasWildcard,
  isDevice,
  isScratch,
  isUnresolved,
  isWithin,
  nameOf,
} from "../../../core/shell/paths.ts";
import { secretKind } from "../../../core/shell/secret-files.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { shownList } from "../../../core/shell/wording.ts";
import {
  byWorktree,
  changesInWorktreesUnder,
  pathspecsOf,
  type Uncommitted,
  uncommittedUnder,
} from "../../../core/worktree/repository.ts";
import { dataIn, isReached } from "../ignored-data.ts";
import { adviceToKeep, keptBy } from "../kept-work.ts";
import { ASK_THE_USER, type Finding, type Rule, type Subject } from "../rule.ts";

const SYSTEM_FOLDERS =
  "bin boot dev etc home lib lib64 opt proc root sbin srv sys usr var Users System Library Applications";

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

/** Whether a change is work that nothing else holds. Of ignored files, secrets and data cannot be made again. */
export function isWork(change: Uncommitted, { surroundings }: Subject): boolean {
  const { root, path, staged, unstaged, untracked, ignored } = change;
  if (ignored) return secretKind(path, surroundings.home, false) !== undefined || dataIn(change) !== undefined;
  const isBuilt = (): boolean =>
    path.slice(root.length).split("/").slice(0, 3).some(isRegenerable) || isOutput(path, surroundings, root);
  return staged || unstaged || (untracked && !isBuilt());
}

/** Other tools keep their own files in git's folder too. */
const GITS_OWN =
  /^$|^\/(?:[^/]*[*?[\0]|(?:objects|refs|reftable|logs|modules|worktrees|lfs|HEAD|packed-refs|index|config|shallow)(?:\/|$))/;

function takesHistory({ path, recursive }: Delete, root: string): boolean {
  // A linked worktree's history is elsewhere.
  if (kindOf(`${root}/.git`) !== "folder") return false;
  if (isWithin(fixedPart(path), `${root}/.git`))
    return !path.endsWith(".lock") && GITS_OWN.test(path.slice(`${root}/.git`.length));
  const reachesDotGit =
    [root, `${root}/**/*`].includes(path) || (path.startsWith(`${root}/.`) && fitsGlob(`${root}/.git`, asGlob(path)));
  return (recursive || path.includes("**")) && (reachesDotGit || nameOf(path) === ".git");
}

export function isBeyondDoubt(path: string, subject: Subject): boolean {
  // An empty file holds nothing, and one that the agent made and now names is its own to remove.
  return kindOf(path) === "file" && (statSync(path).size === 0 || subject.isAgentsOwn(path));
}

function takes(one: Delete, change: Uncommitted): boolean {
  // Output often replaces an earlier run's.
  if (one.replacedBy === "output" && (change.ignored || change.untracked) && !isDatabase(one.path)) return false;
  // The rule on writing secrets speaks for those.
  if (one.replacedBy && change.ignored && secretKind(one.path, "/", false)) return false;
  // Git lists an ignored folder whole, and an ignored file that a glob only might match.
  if (change.ignored)
    return (
      (!one.replacedBy && isWithin(change.path, one.path)) || dataIn(change, one.path, one.recursive) !== undefined
    );
  // A copy over a tracked file is an edit.
  if (one.replacedBy) return one.path === change.path && (change.untracked || one.replacedBy !== "copy");
  return hasWildcard(one.path) || isWithin(change.path, one.path);
}

/** With no repository to ask. Installing a program replaces its last version, and a run its last output. */
function isMeantToBeReplaced({ path, replacedBy }: Delete, { surroundings }: Subject): boolean {
  if (replacedBy === "output" && isWithin(path, surroundings.root)) return true;
  return replacedBy !== undefined && (/\/s?bin\/[^/]+$/.test(path) || isProgram(path));
}

function changesTaken(root: string, deletes: Delete[], subject: Subject): Uncommitted[] {
  const present = deletes.filter(({ path }) => hasWildcard(path) || kindOf(path));
  if (present.length === 0) return [];
  const changes = uncommittedUnder(
    root,
    present.flatMap(({ path, recursive }) => pathspecsOf(root, path, recursive)),
  );
  const folders = changes.some(({ ignored }) => ignored)
    ? present.filter(({ recursive }) => recursive).map(({ path }) => emptied(path))
    : [];
  const isKept = keptBy(subject.runs.slice(0, present[0]?.order));
  return [...changes, ...changesInWorktreesUnder(root, folders)].filter(
    (change) => isWork(change, subject) && !isKept(change) && present.some((one) => takes(one, change)),
  );
}

function lostWork(deletes: Delete[], subject: Subject): Finding | undefined {
  const { surroundings } = subject;
  const name = (items: { path: string }[]): string =>
    shownList(
      items.map(({ path }) => path),
      surroundings,
    );
  const lost: Uncommitted[] = [];
  const unkept: Delete[] = [];
  for (const [root, inRoot] of byWorktree(deletes, surroundings.home)) {
    if (!root) {
      const isAbsent = ({ path }: Delete): boolean =>
        isWithin(path, surroundings.root) && !hasWildcard(path) && !kindOf(path);
      unkept.push(
        ...inRoot.filter(
          (one) => !isMeantToBeReplaced(one, subject) && !isAbsent(one) && !isOutput(emptied(one.path), surroundings),
        ),
      );
      continue;
    }
    // A repository around the project may ignore it, and then shows none of its work.
    const holdsProject = ({ path, recursive }: Delete): boolean =>
      recursive &&
      isWithin(dirname(surroundings.root), emptied(path)) &&
      kindOf(`${surroundings.root}/.git`) === "folder";
    const whole = inRoot.filter((one) => !one.replacedBy && (takesHistory(one, root) || holdsProject(one)));
    if (whole.length > 0)
      return { what: `This would delete ${name(whole)}, and the repository's history with it.`, advice: ASK_THE_USER };
    for (const change of changesTaken(root, inRoot, subject)) lost.push(change);
  }
  const namesakes = deletes.filter(
    (one) =>
      one.replacedBy === "namesake" && (unkept.includes(one) || lost.some(({ path }) => isWithin(one.path, path))),
  );
  if (namesakes.length > 0) {
    return {
      what: `This could move ${name(namesakes)} to a name that another file gets too, and only the last would be left.`,
      advice: "Print the new names first, and move with `mv -n OLD NEW`, which replaces nothing.",
    };
  }
  if (unkept.length > 0) {
    return {
      what: `This would ${unkept.every(({ replacedBy }) => replacedBy) ? "replace" : "delete"} ${name(unkept)}, which no repository is known to hold a copy of.`,
      advice: `Name the exact files, or move them to a folder under /tmp instead. ${ASK_THE_USER}`,
    };
  }
  if (lost.length === 0) return undefined;
  return {
    what: `This ${deletes.some(({ path }) => path.includes(UNKNOWN)) ? "could" : "would"} delete uncommitted work in ${name(lost)}.`,
    advice: adviceToKeep(lost, subject),
    paths: lost.map(({ path }) => path),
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
        what: `This would delete ${shownList(paths, surroundings)}, which the system needs.`,
        advice: "Name the exact folder that you mean.",
      };
    },
  },
  {
    name: "delete-work",
    summary: "A delete takes uncommitted work, ignored data, a repository, or files outside any repository.",
    level: "ask",
    judge(subject) {
      const { surroundings } = subject;
      // A repository's history that is moved away is as good as gone.
      const deletes = subject.deletes.filter(
        ({ moved, path }) => (!moved || path === `${surroundings.root}/.git`) && !isDevice(path),
      );
      if (deletes.length === 0) return undefined;
      const away = deletes.filter(
        ({ remote, recursive, path }) =>
          remote && recursive && !path.startsWith("/tmp/") && !isRegenerable(emptied(path)),
      );
      if (away.length > 0) {
        const paths = shownList(
          away.map(({ path }) => path.replace(/^\/(home\/)?remote\//, "")),
          surroundings,
        );
        return {
          what: `This would delete ${paths} on another machine, where the guard cannot look.`,
          advice: ASK_THE_USER,
        };
      }
      const local = deletes
        .filter(({ remote, replacedBy, path }) => !remote && (!replacedBy || kindOf(path) === "file"))
        .map((one) => ({ ...one, path: asSpelledOnDisk(realOf(one.path, false)) }))
        .filter(({ path }) => !isScratch(path, surroundings) && !isBeyondDoubt(path, subject));
      return lostWork(local, subject);
    },
  },
  {
    name: "delete-unkept",
    summary: "A delete or an overwrite takes uncommitted work that is too large for a checkpoint.",
    level: "ask",
    judge({ deletes, unkept, surroundings }) {
      const own = deletes.filter(({ moved, remote, path }) => !moved && !remote && !isDevice(path));
      const paths = (own.length > 0 ? unkept() : []).flatMap(({ path, isOutput }) => {
        const isTaken = (one: Delete): boolean =>
          !(isOutput && one.replacedBy === "output") &&
          isReached(path.replace(/\/$/, ""), realOf(one.path, false), one.recursive);
        return own.some(isTaken) ? path : [];
      });
      if (paths.length === 0) return undefined;
      const what = `No checkpoint holds ${shownList(paths, surroundings)}, so this could not be undone.`;
      return { what, advice: ASK_THE_USER, paths };
    },
  },
];
