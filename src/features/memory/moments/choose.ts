// Which memories a text calls for. This is the one step of a hook that wants the model.

import * as v from "valibot";
import type { Context } from "../../../core/operation/context.ts";
import { defineOperation } from "../../../core/operation/operation.ts";
import { isSure, worthShowing } from "../../../core/retrieval/calibration.ts";
import { clipped, QUERY_CHARACTER_LIMIT } from "../../../core/retrieval/query.ts";
import { askPersonal } from "../personal.ts";
import type { Cause } from "../push-log.ts";
import type { Recalled, Recollection } from "../recall.ts";
import { liveAmong, recall } from "../recall.ts";
import { OBSERVER } from "../record.ts";
import { mayHaveMemories } from "../view.ts";
import { matchOf } from "./match-evidence.ts";
import { withoutOwnName } from "./own-name.ts";
import { pushLimit } from "./shown.ts";

export interface Choice {
  id: string;
  cause: Cause;
}

/** An observed lesson comes with its own command or error, and not with words that resemble them. */
export async function recallUnasked(context: Context, text: string): Promise<Recollection> {
  const recollection = await recall(context, text, { depth: 20, withArchived: false, thorough: false });
  const isWritten = ({ memory }: Recalled): boolean => recollection.view.get(memory.id)?.author !== OBSERVER;
  return { ...recollection, found: recollection.found.filter(isWritten) };
}

/** In log-odds. A line that is further behind the best is only a guess. */
const SURE_WITHIN = 1;

/** What of a prompt is matched. */
export const promptQuery = (text: string, { project }: Context): string =>
  withoutOwnName(clipped(text, QUERY_CHARACTER_LIMIT), project);

export const isWeak = (hit: Recalled, recollection: Recollection): boolean =>
  !isSure(hit, recollection.passages) || hit.score < (liveAmong(recollection)[0]?.score ?? 0) - SURE_WITHIN;

/** Chosen before repeats are dropped, so that a weaker gist never fills the place of one already shown. */
export const chosenForPrompt = (context: Context, recollection: Recollection): Recalled[] =>
  worthShowing(liveAmong(recollection), recollection.calibration, recollection.passages).slice(0, pushLimit(context));

async function chooseHere(query: string, isFailure: boolean, context: Context): Promise<Choice[]> {
  const recollection = await recallUnasked(context, query);
  const chosen = isFailure
    ? (await import("./failure-match.ts")).chosenForFailure(query, recollection)
    : chosenForPrompt(context, recollection);
  return chosen.map((hit) => ({
    id: hit.memory.id,
    cause: {
      ...matchOf(hit),
      ...(!isFailure && isWeak(hit, recollection) && { weak_confidence: Number(hit.confidence.toFixed(2)) }),
    },
  }));
}

/** Each store is held against its own cuts. With no text it only has the service open them. */
export const chooseOperation = defineOperation({
  name: "memory_choose",
  summary: "The memories to show beside a prompt or a failure.",
  tier: "internal",
  input: v.strictObject({ text: v.string(), isFailure: v.boolean() }),
  prefersService: true,
  async run({ text, isFailure }, context): Promise<Choice[]> {
    const limit = pushLimit(context);
    if (limit === 0) return [];
    const query = isFailure ? text : promptQuery(text, context);
    const own = query && mayHaveMemories(context.project) ? await chooseHere(query, isFailure, context) : [];
    const personal = await askPersonal(chooseOperation, { text: query, isFailure }, context);
    if (!personal?.length) return own;
    return [...own, ...personal.filter(({ id }) => own.every((one) => one.id !== id))]
      .sort((a, b) => (b.cause.score ?? 0) - (a.cause.score ?? 0))
      .slice(0, isFailure ? (await import("./failure-match.ts")).SHOWN_AT_MOST : limit);
  },
  render: (chosen) => chosen.map(({ id }) => id).join("\n"),
});
