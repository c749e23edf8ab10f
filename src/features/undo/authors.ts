// Who may have changed a file, and whether they meant to.

import { fitsGlob } from "../../core/base/globs.ts";
import { once } from "../../core/base/once.ts";
import { shortHash } from "../../core/base/short-hash.ts";
import type { ToolCall } from "../../core/call/event.ts";
import { shellActionOf } from "../../core/call/event.ts";
import type { Facts } from "../../core/call/facts.ts";
import { isNamed, openCalls, type StoredCall } from "../../core/call/open-calls.ts";
import { shownCommand, summaryOf } from "../../core/journal/call-text.ts";
import type { Project } from "../../core/project/project.ts";
import { realOf, statOf } from "../../core/shell/disk.ts";
import { type Run, UNKNOWN } from "../../core/shell/effects.ts";
import { gitRuns } from "../../core/shell/git-runs.ts";
import { absolute, asGlob, hasWildcard, isWithin } from "../../core/shell/paths.ts";
import { isAmong } from "../../core/shell/table.ts";
import type { Cause } from "./store.ts";

/** What is kept from before a call. */
interface CallNote {
  command: string;
  /** The whole paths and globs that it plainly changes. */
  aims: string[];
  /** The programs that it runs, each with its verb or script, by their digests. */
  makers: string[];
  /** A file tool that replaces a passage, and leaves the rest. */
  onlyEdits: boolean;
  /** It adds, removes or updates packages, and so rewrites their manifests and lock files. */
  managesPackages?: boolean;
  unstashes?: boolean;
  /** No hook tells of its end. */
  hasNoEnd: boolean;
}

export interface Author extends Pick<CallNote, "makers" | "onlyEdits" | "managesPackages" | "unstashes"> {
  cause: Cause;
  /** Whether changing this file was plainly its purpose. */
  aimsAt(path: string): boolean;
  mayRunGit: boolean;
  /** How long this worktree's reflog was before the call. */
  reflogAt?: number;
}

/** For a path from the worktree's root. */
export type AuthorOf = (path: string) => Author;

const INTERPRETER = /^(?:python|node|bun|deno|tsx|ruby|perl|php|\w*sh$)/;
const PACKAGE_VERBS = "install i add require get remove rm uninstall update upgrade up dedupe lock sync tidy";

const AIMS_KEPT = 200;
/** A call that has not been heard of for this long was refused, or its agent is gone. */
const OPEN_FOR_MS = 15 * 60_000;

/** A person, or a program that no hook knows of. Nobody need be told what they did. */
export const SOMEONE: Author = {
  cause: { cause: "between", actor: "", call: "" },
  aimsAt: () => true,
  makers: [],
  onlyEdits: false,
  mayRunGit: true,
};

/** A script that has no name, such as one from a heredoc, is known by the whole command. */
function makerOf({ program, args }: Run, command: string): string {
  const [first = "", second = ""] = args.filter((arg) => !arg.startsWith("-") && arg !== "run" && arg !== "exec");
  const verb = (word: string): string => (/^[\w:-]+$/.test(word) ? word : "");
  if (!INTERPRETER.test(program)) return shortHash(program, verb(first));
  return shortHash(program, first || command, verb(second));
}

/** Anything may be typed into it, so no file is its own output. */
const isOpenShell = ({ program, args, input }: Run): boolean =>
  INTERPRETER.test(program) && !input && args.every((arg) => /^(?:-[il]+|--(?:login|norc|noprofile))$/.test(arg));

const managesPackages = ({ program, args }: Run): boolean =>
  isAmong(program, "npm pnpm yarn bun cargo uv poetry go bundle composer") &&
  args.slice(0, 3).some((arg) => isAmong(arg, PACKAGE_VERBS));

/** What git is told to put back or take away: the paths that it is given, or else the whole worktree. */
function aimsOfGit(runs: Run[], root: string): string[] {
  return gitRuns({ runs }).flatMap(({ verb, args, cwd }) => {
    if (args.includes("--abort") || args.includes("--skip")) return [root];
    if (!isAmong(verb, "checkout switch restore reset clean rm mv stash worktree")) return [];
    const named = args.filter((arg) => !arg.startsWith("-")).map((arg) => absolute(arg, cwd));
    const isForced = isAmong(verb, "checkout switch") && args.some((arg) => /^(?:-f|--force|--discard)/.test(arg));
    const isWhole = isForced || (verb === "reset" && args.includes("--hard")) || (verb === "clean" && !named[0]);
    return isWhole ? [root] : named;
  });
}

export function noteOf(call: ToolCall, facts: Facts): CallNote {
  const { runs, writes, deletes } = facts.effects();
  const named = [...writes, ...deletes].filter(({ remote, path }) => !remote && !path.includes(UNKNOWN));
  const aims = [
    ...named.slice(0, AIMS_KEPT).map((effect) => realOf(effect.path, "how" in effect)),
    ...aimsOfGit(runs, facts.atWork().project.root),
  ];
  const command = call.actions.slice(0, AIMS_KEPT).map(summaryOf).join("\n");
  const writers = runs.filter(({ onlyReads, wraps }) => !onlyReads && !wraps).filter((run) => !isOpenShell(run));
  return {
    command: shownCommand(command),
    aims: [...new Set(aims)].slice(0, AIMS_KEPT),
    makers: [...new Set(writers.map((run) => makerOf(run, command)))].slice(0, 20),
    managesPackages: runs.some(managesPackages),
    unstashes: gitRuns({ runs }).some(
      ({ verb, args }) => verb === "stash" && isAmong(args[0] ?? "", "pop apply branch"),
    ),
    onlyEdits: !shellActionOf(call) && call.actions.every((one) => one.kind === "write" && Array.isArray(one.change)),
    hasNoEnd: call.actions.some(({ kind }) => kind === "like"),
  };
}

const noteIn = ({ requests }: StoredCall): CallNote | undefined => requests.undo?.note as CallNote | undefined;

function authorFrom(call: StoredCall, note: CallNote, root: string): Author {
  const fits = (path: string, aim: string): boolean =>
    isWithin(path, aim) || (hasWildcard(aim) && [aim, `${aim}/**`].some((glob) => fitsGlob(path, asGlob(glob))));
  const since = goesOnUnseen(call) ? undefined : Math.floor(call.since);
  return {
    ...note,
    reflogAt: call.root === root ? call.reflogAt : undefined,
    cause: { cause: "call", actor: call.actor, call: call.key, command: note.command, since },
    aimsAt: (path) => call.git === "alone" || note.aims.some((aim) => fits(`${root}/${path}`.replace(/\/$/, ""), aim)),
    mayRunGit: !call.changesOnlyNamed,
  };
}

export const goesOnUnseen = (call: StoredCall): boolean =>
  call.inBackground || call.mayEndUnseen === true || noteIn(call)?.hasNoEnd === true;

/**
 * The calls that have just ended come first, then those that still run, the latest first, and then `otherwise`. In the
 * person's turn, a job left running answers only for files that are gone: it is the person who edits.
 */
export function authorsIn(
  project: Project,
  root: string,
  ended: StoredCall[],
  otherwise = SOMEONE,
  isPersonsTurn = false,
): AuthorOf {
  const authorsAmong = (calls: StoredCall[]): [StoredCall, Author][] =>
    calls.flatMap((call): [StoredCall, Author][] => {
      const note = noteIn(call);
      return note ? [[call, authorFrom(call, note, root)]] : [];
    });
  const latestFirst = (calls: StoredCall[]): StoredCall[] => calls.toSorted((a, b) => b.since - a.since);
  const isLive = (call: StoredCall): boolean =>
    call.root === root && (goesOnUnseen(call) || Date.now() - call.since < OPEN_FOR_MS);
  const own = once(() => authorsAmong(latestFirst(ended)));
  const open = once(() => authorsAmong(latestFirst(openCalls(project).filter(isLive))));
  return (path) => {
    const names = ([call]: [StoredCall, Author]): boolean => call.root === root && isNamed(call, path);
    const mayHave = ([call]: [StoredCall, Author]): boolean =>
      !call.changesOnlyNamed && !(isPersonsTurn && call.isCarried && statOf(`${root}/${path}`));
    // One that began before a call which has ended was most likely refused.
    const isLater = ([call]: [StoredCall, Author]): boolean => call.since > (own().find(mayHave)?.[0].since ?? 0);
    const found =
      own().find(names) ?? open().filter(isLater).find(names) ?? own().find(mayHave) ?? open().find(mayHave);
    return found?.[1] ?? otherwise;
  };
}

/** For a shell or a job that an earlier turn left running, into which the agent can type with no hook firing. */
export const leftRunningBy = (actor: string): Author => ({
  ...SOMEONE,
  cause: { cause: "call", actor, call: "" },
  aimsAt: () => false,
});
