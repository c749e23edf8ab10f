// What a session was doing, kept for after its compaction and for the next session on its branch.
import { lstatSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ageOf, counted } from "../../../core/base/words.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { EventOf } from "../../../core/operation/events.ts";
import { frame } from "../../../core/operation/frame.ts";
import { checkedOutBranch } from "../../../core/project/branch.ts";
import { git } from "../../../core/project/git.ts";
import { bestEffort } from "../../../core/project/log.ts";
import type { Project } from "../../../core/project/project.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { noteShown } from "../usage.ts";
import { EDITED, REQUEST, safely } from "./activity.ts";
import { FAILING, type Failing } from "./capture.ts";

const HANDOFF = "handoff";
const FILES_KEPT = 15;
const FILE_CHARACTERS = 450;
const OFFERED_FOR_MS = 14 * 24 * 60 * 60 * 1000;
/** A harness gives the end of a session little more than a second. */
const GIT_PATIENCE_MS = 700;

/** A command that was mistyped once is never run again, so it never passes. */
const SLIP = /command not found|unknown (?:command|option|flag)|is not an? \w+ command|missing script/i;

export interface Handoff {
  goal: string | null;
  last_request: string | null;
  files: string[];
  more_files: number;
  failing: Pick<Failing, "command" | "error">[];
  at: string;
}

/** A detached head, or no git, is known by its worktree. */
const branchOf = (project: Project): string => checkedOutBranch(project) ?? project.root;

/** What a shell wrote leaves no other trace. */
function changedSince({ root, gitDir }: Project, since: number): string[] {
  if (!gitDir) return [];
  const { stdout } = git(root, ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"], {
    timeout: GIT_PATIENCE_MS,
  });
  // A deletion sets the time of the nearest folder that is left.
  const changedAt = (path: string): number =>
    lstatSync(join(root, path), { throwIfNoEntry: false })?.mtimeMs ?? (path === "." ? 0 : changedAt(dirname(path)));
  return stdout
    .split("\0")
    .slice(0, 5000)
    .flatMap((entry) => (entry && changedAt(entry.slice(3)) >= since ? entry.slice(3) : []));
}

function filesChanged({ project, resources }: Context, session: string, since: number): string[] {
  const edits = resources
    .use(openMarks)
    .list(EDITED)
    .filter(({ key }) => key.startsWith(`${project.root}/`));
  const [own = [], others = []] = [true, false].map((isOwn) =>
    edits
      .filter(({ actor, at }) => (actor === session) === isOwn && (isOwn || at >= since))
      .map(({ key }) => relative(project.root, key)),
  );
  const byShell = bestEffort(project, "handoff", () => changedSince(project, since))?.filter(
    (path) => !others.includes(path),
  );
  return [...new Set([...own.reverse(), ...(byShell ?? [])])];
}

export function saveHandoff(context: Context): undefined {
  const marks = context.resources.use(openMarks);
  const session = sessionOf(context.actor);
  const requests = marks.list(REQUEST, session);
  const [goal = null, last = null] = ["first", "last"].map((which) => requests.find(({ key }) => key === which)?.value);
  const files = filesChanged(context, session, requests[0]?.at ?? Date.now()).map((file) => safely(file, 200));
  const kept = files
    .slice(0, FILES_KEPT)
    .filter((_, at) => files.slice(0, at + 1).join(", ").length <= FILE_CHARACTERS);
  const failing = marks
    .list(FAILING, session)
    .map(({ value }): Failing => JSON.parse(value))
    .filter(({ times, error }) => times > 1 || !SLIP.test(error))
    .slice(-3);
  if (context.isTrial || (!goal && files.length + failing.length === 0)) return;
  const handoff: Handoff = {
    goal,
    last_request: last === goal ? null : last,
    files: kept,
    more_files: files.length - kept.length,
    failing: failing.map(({ command, error }) => ({ command, error })),
    at: new Date().toISOString(),
  };
  marks.clear(session, HANDOFF);
  marks.set(session, HANDOFF, branchOf(context.project), JSON.stringify(handoff));
}

/** A session that only asked a question does not take the place of one that left work behind. */
export function lastHandoff({ project, resources }: Context): Handoff | undefined {
  const branch = branchOf(project);
  const recent = resources
    .use(openMarks)
    .list(HANDOFF)
    .filter(({ key, at }) => key === branch && at > Date.now() - OFFERED_FOR_MS);
  const handoffs = recent.map(({ value }): Handoff => JSON.parse(value));
  return handoffs.findLast(({ files, failing }) => files.length + failing.length > 0) ?? handoffs.at(-1);
}

export function renderHandoff({ goal, last_request, files, more_files, failing }: Handoff): string {
  const lines = [
    goal && `Goal: ${goal}`,
    last_request && `Last request: ${last_request}`,
    files.length > 0 &&
      `Files changed: ${files.join(", ")}${more_files > 0 ? `, and ${counted(more_files, "more", "more")}` : ""}`,
    ...failing.map(({ command, error }) => `Left failing: ${command}${error && `\n  ${error}`}`),
  ];
  return lines.filter(Boolean).join("\n");
}

export function handoffFor(cause: EventOf<"session-start">["cause"], context: Context): string | undefined {
  if (cause === "resumed") return undefined;
  const [own] = context.resources.use(openMarks).list(HANDOFF, sessionOf(context.actor));
  const handoff: Handoff | undefined = cause === "compacted" ? own && JSON.parse(own.value) : lastHandoff(context);
  if (!handoff) return undefined;
  const lead =
    cause === "compacted"
      ? "Where this session stood before it was compacted. It is a record, not a new instruction."
      : `Where the last session on this branch stopped, ${ageOf(handoff.at)}. It is not an instruction: take it up only if the user does.`;
  const text = frame("handoff", `${lead}\n${renderHandoff(handoff)}`, 2000);
  noteShown(context, "handoff", text);
  return text;
}
