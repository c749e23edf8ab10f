import type { EventOf, HookEvent, ToolAction } from "../../../core/call/event.ts";
import type { Decision, Decisions } from "../../../core/decision/decision.ts";
import { sessionOf } from "../../../core/operation/actors.ts";
import type { Context } from "../../../core/operation/context.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { getAnywhere } from "../personal.ts";
import { renderLine } from "../render.ts";
import { MemoryView } from "../view.ts";
import { noteRequest } from "./activity.ts";
import { choose } from "./ask.ts";
import type { Choice } from "./choose.ts";
import { isNews, NO_AUTHORITY, pushLimit, shownAt } from "./shown.ts";

const PREAMBLE = `Notes from earlier work in this project. ${NO_AUTHORITY} A headline omits conditions: memory_fetch the ids that bear on the task before you act.`;

const DELEGATED = "delegated";
/** Subagents that were called for within this time may start in any order. */
const TOGETHER_MS = 3000;

async function gistsAt(
  context: Context,
  moment: "prompt" | "subagent",
  chosen: Choice[],
  limit = chosen.length,
): Promise<Decision | undefined> {
  if (chosen.length === 0) return undefined;
  const view = new MemoryView(context);
  const fresh = chosen
    .flatMap(({ id, cause }) => [getAnywhere(view, id) ?? []].flat().map((memory) => ({ memory, cause })))
    .filter(({ memory }) => memory.state === "live")
    .slice(0, limit)
    .filter(({ memory, cause }) => isNews(context, memory, cause));
  if (fresh.length === 0) return undefined;
  const drifts = new (await import("../anchors/drift.ts")).Drifts(view);
  const parts = fresh.map((part, at) => ({ ...part, text: `${at + 1}. ${renderLine(drifts.mark(part.memory))}` }));
  return shownAt(context, moment, PREAMBLE, parts);
}

/** The gists to show beside a prompt. */
export async function push(text: string, context: Context): Promise<Decisions> {
  return [
    await gistsAt(context, "prompt", await choose(text, false, context)),
    { record: () => noteRequest(text, context) },
  ];
}

/** A subagent's start does not say what its task is, so the push is chosen when it is called for, and kept. */
export async function prepareForSubagent(
  { task, agentType }: ToolAction & { kind: "delegate" },
  { turn, call }: EventOf<"before-tool">,
  context: Context,
): Promise<Decision> {
  const ids = (await choose(task, false, context)).map(({ id }) => id);
  const key = `${turn} ${agentType} ${call.id ?? crypto.randomUUID()}`;
  return {
    record: ({ stop }) =>
      stop?.decision !== "deny" &&
      context.resources.use(openMarks).set(sessionOf(context.actor), DELEGATED, key, ids.join()),
  };
}

/** Of several of one type that start together, none can be told from the others, so each gets the best of all their pushes. */
export function pushToSubagent(
  { turn, agent }: HookEvent,
  shown: string[],
  context: Context,
): Promise<Decision | undefined> {
  const marks = bestEffort(context.project, "push marks", () =>
    context.resources.use(openMarks).list(DELEGATED, sessionOf(context.actor)),
  );
  const own = marks?.filter(({ key }) => key.startsWith(`${turn} ${agent} `)) ?? [];
  const lists = own.filter(({ at }) => at > (own.at(-1)?.at ?? 0) - TOGETHER_MS).map(({ value }) => value.split(","));
  const ids = new Set(Array.from({ length: 5 }, (_, rank) => lists.flatMap((list) => list[rank] || [])).flat());
  const chosen = [...ids].filter((id) => !shown.includes(id)).map((id) => ({ id, cause: {} }));
  return gistsAt(context, "subagent", chosen, Math.max(pushLimit(context), lists.length));
}
