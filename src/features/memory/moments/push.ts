import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import type { EventOf, Outcome } from "../../../core/operation/events.ts";
import { Config } from "../../../core/project/config.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { worthShowing } from "../../../core/retrieval/calibration.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { type Recalled, type Recollection, recall } from "../recall.ts";
import type { Summary } from "../record.ts";
import { renderLine } from "../render.ts";
import { MEMORY_SECTION } from "../settings.ts";
import type { Shelf } from "../shelf.ts";
import { matchOf } from "./match-evidence.ts";
import { NO_AUTHORITY, notYetShown, shownAt } from "./shown.ts";

const PREAMBLE = `Notes from earlier work in this project. ${NO_AUTHORITY} A headline omits conditions: memory_fetch the ids that bear on the task before you act.`;

const DELEGATED = "delegated";
/** Subagents that were called for within this time may start in any order. */
const TOGETHER_MS = 3000;

export const recallUnasked = (context: Context, text: string): Promise<Recollection> =>
  recall(context, text, { depth: 20, withArchived: false, thorough: false });

export const liveAmong = ({ found }: Recollection): Recalled[] => found.filter(({ memory }) => memory.state === "live");

export const pushLimit = ({ project }: Context): number => new Config(project).read(MEMORY_SECTION).push_limit;

/** Chosen before repeats are dropped, so that a weaker gist never fills the place of one already shown. */
export function chosenForPrompt(context: Context, recollection: Recollection): Recalled[] {
  return worthShowing(liveAmong(recollection), recollection.calibration, recollection.passages).slice(
    0,
    pushLimit(context),
  );
}

async function gistsAt(
  context: Context,
  moment: "prompt" | "subagent",
  shelf: Shelf,
  memories: Summary[],
  hits: Recalled[] = [],
): Promise<Outcome> {
  const fresh = notYetShown(context, memories, "shown");
  if (fresh.length === 0) return {};
  const drifts = new (await import("../anchors/drift.ts")).Drifts(shelf);
  const parts = fresh.map((memory, at) => ({
    id: memory.id,
    text: `${at + 1}. ${renderLine(drifts.mark(memory))}`,
    cause: matchOf(hits, memory.id),
  }));
  return shownAt(context, moment, PREAMBLE, parts);
}

/** The gists to show beside a prompt. */
export async function push(text: string, context: Context): Promise<Outcome> {
  const recollection = await recallUnasked(context, text);
  const chosen = chosenForPrompt(context, recollection);
  const memories = chosen.map(({ memory }) => memory);
  return gistsAt(context, "prompt", recollection.shelf, memories, chosen);
}

/** A subagent's start does not say what its task is, so the push is chosen when it is called for, and kept. */
export async function prepareForSubagent(
  task: string,
  agentType: string,
  { turn, callId }: EventOf<"before-tool">,
  context: Context,
): Promise<undefined> {
  const ids = chosenForPrompt(context, await recallUnasked(context, task)).map(({ memory }) => memory.id);
  const key = `${turn} ${agentType} ${callId ?? crypto.randomUUID()}`;
  bestEffort(context.project, "push marks", () =>
    context.resources.use(openMarks).set(sessionOf(context.actor), DELEGATED, key, ids.join()),
  );
}

/** Of several of one type that start together, none can be told from the others, so each gets the best of all their pushes. */
export function pushToSubagent(
  { turn, agentType }: EventOf<"subagent-start">,
  shelf: Shelf,
  context: Context,
): Promise<Outcome> {
  const marks = bestEffort(context.project, "push marks", () =>
    context.resources.use(openMarks).list(DELEGATED, sessionOf(context.actor)),
  );
  const own = marks?.filter(({ key }) => key.startsWith(`${turn} ${agentType} `)) ?? [];
  const lists = own.filter(({ at }) => at > (own.at(-1)?.at ?? 0) - TOGETHER_MS).map(({ value }) => value.split(","));
  const ids = new Set(Array.from({ length: 5 }, (_, rank) => lists.flatMap((list) => list[rank] || [])).flat());
  const memories = [...ids].flatMap((id) => shelf.get(id) ?? []).filter(({ state }) => state === "live");
  return gistsAt(context, "subagent", shelf, memories.slice(0, Math.max(pushLimit(context), lists.length)));
}
