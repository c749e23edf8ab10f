// Marks the worktree before a call that some feature wants to see the changes of.
import type { Scope } from "../base/globs.ts";
import { within } from "../base/pause.ts";
import { reflogSize } from "../project/head.ts";
import { logFailure } from "../project/log.ts";
import type { Project } from "../project/project.ts";
import { kindOf } from "../shell/disk.ts";
import { UNKNOWN } from "../shell/effects.ts";
import { placesFiles } from "../shell/git-runs.ts";
import { hasWildcard } from "../shell/paths.ts";
import { isAmong } from "../shell/table.ts";
import { markOf } from "../worktree/mark.ts";
import { ownPath } from "./effects.ts";
import type { ToolCall } from "./event.ts";
import { shellActionOf } from "./event.ts";
import type { Facts } from "./facts.ts";
import type { OpenCall } from "./open-calls.ts";

/** They change the files that they are given, and no others. */
const FILE_PROGRAMS = "cp mv rm mkdir rmdir touch tee sed";

export interface WatchRequest {
  /** How long the call may be held up for a look at the whole worktree. After that only the files it names are marked. */
  patienceMs: number;
  /** Files whose earlier content it will want. */
  keep?: Scope[];
  /** Handed back when the call has ended, redacted. */
  note?: unknown;
  /** Handed back exactly. It is a copy of the person's settings, which the call may change. */
  settings?: unknown;
  /** The whole folder is to be marked even where it is no repository. */
  outsideGit?: boolean;
  /** The feature knows that its programs edit no file. */
  editsNothing?: boolean;
}

/** The marked state, and where git stood. */
export async function markedNow(
  facts: Facts,
  project: Project,
  named: string[],
  requests: Omit<WatchRequest, "note">[],
  isWhole: boolean,
): Promise<Pick<OpenCall, "root" | "mark" | "named" | "reflogAt">> {
  const patienceMs = Math.max(...requests.map((request) => request.patienceMs));
  const canList = isWhole && (project.commonDir || requests.some(({ outsideGit }) => outsideGit));
  const listed = canList && facts.files(project).catch((error) => void logFailure(project, "worktree", error));
  const files = listed ? await within(patienceMs, listed) : undefined;
  return {
    root: project.root,
    mark: await markOf(
      project,
      files,
      named,
      requests.flatMap(({ keep = [] }) => keep),
    ),
    named,
    reflogAt: reflogSize(project),
  };
}

export async function markCall(call: ToolCall, facts: Facts, requests: Map<string, WatchRequest>): Promise<OpenCall> {
  const { project, actor } = facts.atWork();
  const { runs, writes, deletes, leavesRunning, incomplete } = facts.effects();
  const shell = shellActionOf(call);
  const own = [...writes, ...deletes].filter(
    ({ remote, path }) => !remote && ownPath(path, project, false) !== undefined,
  );
  const exact = own
    .filter((one) => !hasWildcard(one.path) || !shell)
    .filter((one) => "recursive" in one || kindOf(one.path) !== "folder");
  const named = [...new Set(exact.flatMap((effect) => ownPath(effect.path, project, "how" in effect) ?? []))];
  const acting = runs.filter(({ onlyReads }) => !onlyReads);
  const isGitAlone = acting.every(({ program }) => program === "git") && own.length === 0;
  const isSpelledOut =
    !incomplete &&
    exact.length === own.length &&
    [...writes, ...deletes].every(({ path }) => !path.includes(UNKNOWN)) &&
    (acting.every(({ program }) => isAmong(program, FILE_PROGRAMS)) ||
      requests.values().some((one) => one.editsNothing));
  // A file tool changes what it names, and nothing else.
  const isWhole = shell !== undefined || named.some((path) => kindOf(`${project.root}/${path}`) === "folder");
  return {
    actor,
    ...(await markedNow(facts, project, named, [...requests.values()], isWhole)),
    changesOnlyNamed: isSpelledOut,
    git: acting.some(placesFiles) ? (isGitAlone ? "alone" : "among others") : undefined,
    inBackground: shell?.inBackground === true || leavesRunning === true,
    mayEndUnseen: call.mayEndUnseen,
    requests: Object.fromEntries(requests),
  };
}
