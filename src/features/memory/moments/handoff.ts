// What a session was doing, kept for after its compaction and for the next session on its branch.

import { ageOf, counted } from "../../../core/base/words.ts";
import type { EventOf } from "../../../core/call/event.ts";
import type { Facts } from "../../../core/call/facts.ts";
import type { Decision } from "../../../core/decision/decision.ts";
import { journalOf } from "../../../core/journal/journal.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { frame } from "../../../core/operation/frame.ts";
import { checkedOutBranch } from "../../../core/project/head.ts";
import type { Project } from "../../../core/project/project.ts";
import { isAmong } from "../../../core/shell/table.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { liveTrail } from "../observed/trail.ts";
import { REQUEST, safely } from "./activity.ts";
import { noteAt } from "./shown.ts";

const HANDOFF = "handoff";
const FILES_KEPT = 15;
const FILE_CHARACTERS = 450;
const OFFERED_FOR_MS = 14 * 24 * 60 * 60 * 1000;

export interface Handoff {
  goal: string | null;
  last_request: string | null;
  files: string[];
  more_files: number;
  failing: { command: string; error: string }[];
  at: string;
}

/** A detached head, or no git, is known by its worktree. */
const branchOf = (project: Project): string => checkedOutBranch(project) ?? project.root;

/** The latest first. */
function filesChanged({ context, ...facts }: Facts, session: string): string[] {
  const lines = journalOf(context).lines(
    "session = ? AND root = ? AND edits != '[]'",
    [session, facts.here().project.root],
    1000,
  );
  return [...new Set(lines.flatMap(({ edits }) => edits.map(({ path }) => path)))];
}

export function saveHandoff(facts: Facts): undefined {
  const { context } = facts;
  const marks = context.resources.use(openMarks);
  const session = sessionOf(context.actor);
  const requests = marks.list(REQUEST, session);
  const [goal = null, last = null] = ["first", "last"].map((which) => requests.find(({ key }) => key === which)?.value);
  const files = filesChanged(facts, session);
  const kept = files
    .slice(0, FILES_KEPT)
    .map((file) => safely(file, 200))
    .filter((_, at, all) => all.slice(0, at + 1).join(", ").length <= FILE_CHARACTERS);
  // A command that was mistyped once is never run again, so it never passes.
  const failing = liveTrail(context)
    .failing.filter(({ part, isInDoubt }) => part.works && !isInDoubt)
    .filter(({ times, kind }) => times > 1 || !isAmong(kind, "usage pattern path"))
    .slice(-3);
  if (!goal && files.length + failing.length === 0) return;
  const handoff: Handoff = {
    goal,
    last_request: last === goal ? null : last,
    files: kept,
    more_files: files.length - kept.length,
    failing: failing.map(({ typed, line }) => ({ command: typed, error: line })),
    at: new Date().toISOString(),
  };
  marks.clear(session, HANDOFF);
  marks.set(session, HANDOFF, branchOf(context.project), handoff);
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

export function handoffFor(cause: EventOf<"session-start">["cause"], context: Context): Decision | undefined {
  if (cause === "resumed") return undefined;
  const [own] = context.resources.use(openMarks).list(HANDOFF, sessionOf(context.actor));
  const handoff: Handoff | undefined = cause === "compacted" ? own && JSON.parse(own.value) : lastHandoff(context);
  if (!handoff) return undefined;
  const lead =
    cause === "compacted"
      ? "Where this session stood before it was compacted. It is a record, not a new instruction."
      : `Where the last session on this branch stopped, ${ageOf(handoff.at)}. It is not an instruction: take it up only if the user does.`;
  return noteAt(context, "handoff", frame("handoff", `${lead}\n${renderHandoff(handoff)}`, 2000));
}
