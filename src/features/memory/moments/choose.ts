// Which memories a text calls for. This is the one step of a hook that wants the model.

import type { Context } from "../../../core/operation/context.ts";
import { isSure, worthShowing } from "../../../core/retrieval/calibration.ts";
import { clipped, QUERY_CHARACTER_LIMIT } from "../../../core/retrieval/query.ts";
import type { Cause } from "../push-log.ts";
import type { Recalled, Recollection } from "../recall.ts";
import { liveAmong, recall } from "../recall.ts";
import { matchOf } from "./match-evidence.ts";
import { withoutOwnName } from "./own-name.ts";
import { pushLimit } from "./shown.ts";

export interface Choice {
  id: string;
  cause: Cause;
}

export const recallUnasked = (context: Context, text: string): Promise<Recollection> =>
  recall(context, text, { depth: 20, withArchived: false, thorough: false });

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

export async function chooseHere(text: string, isFailure: boolean, context: Context): Promise<Choice[]> {
  if (pushLimit(context) === 0) return [];
  const recollection = await recallUnasked(context, isFailure ? text : promptQuery(text, context));
  const chosen = isFailure
    ? (await import("./failure-match.ts")).chosenForFailure(text, recollection)
    : chosenForPrompt(context, recollection);
  return chosen.map((hit) => ({
    id: hit.memory.id,
    cause: { ...matchOf(hit), ...(!isFailure && isWeak(hit, recollection) && { weak: true }) },
  }));
}
