import type { Context } from "../../../core/operation/context.ts";
import { allowanceForChance, cutsFor } from "../../../core/retrieval/calibration.ts";
import { liveAmong, type Recalled, recall } from "../recall.ts";
import { OBSERVER, type Summary, TIERS } from "../record.ts";
import { stateOf } from "../render.ts";
import { chosenForPrompt, isWeak, promptQuery, recallUnasked } from "./choose.ts";
import { errorLines } from "./error-lines.ts";
import { chosenForFailure, failureQuery, judgedForFailure } from "./failure-match.ts";
import { evidenceOf } from "./match-evidence.ts";
import { pushLimit } from "./shown.ts";

/** A store of up to this many is explained in full. */
const LISTED = 24;
const NEAR_MISSES = 8;

interface Explained {
  id: string;
  gist: string;
  pushed: boolean;
  score: number | null;
  reason: string;
  evidence: string;
}

export interface Explanation {
  results: Explained[];
  others: number;
  ranked_by: string;
}

/** Each store is judged by itself. */
export const joined = (own: Explanation, personal: Explanation): Explanation => ({
  ...own,
  results: [...own.results, ...personal.results.map((one) => ({ ...one, reason: `Personal. ${one.reason}` }))].sort(
    (a, b) => Number(b.pushed) - Number(a.pushed),
  ),
  others: own.others + personal.others,
});

/** Takes the hook's own steps, and gives the reason for each outcome. */
export async function explainPush(text: string, isFailure: boolean, context: Context): Promise<Explanation> {
  const [command = "", ...output] = text.split("\n");
  const query = isFailure ? failureQuery(command, errorLines(output.join("\n"))) : promptQuery(text, context);
  const recollection = await recallUnasked(context, query);
  const live = liveAmong(recollection);
  const chosen = isFailure ? chosenForFailure(query, recollection) : chosenForPrompt(context, recollection);
  const judged = judgedForFailure(query, recollection);
  const { further } = cutsFor(live, recollection.calibration, recollection.passages);
  const [confidence, cut] = [live[0]?.confidence ?? 0, allowanceForChance(recollection.passages)];
  const standing = `(confidence ${confidence.toFixed(1)}, and ${cut.toFixed(1)} is needed).`;

  function whyPushed(hit: Recalled): string {
    if (isFailure) return "It matches the failure closely enough.";
    const passes =
      hit === live[0]
        ? `It is the best match, and closer than chance would make it ${standing}`
        : `It matches nearly as well as the best (a score of ${further.toFixed(1)} is needed).`;
    return isWeak(hit, recollection) ? `${passes} The match is weak, so a stronger one can show it again.` : passes;
  }

  function whyNot(hit: Recalled): string {
    if (hit.memory.state !== "live") return `It is ${stateOf(hit.memory)}.`;
    if (isFailure) return judged.get(hit) ?? "It is too far behind the best match.";
    if (confidence < cut)
      return `${hit === live[0] ? "It is the best match, but" : "Even the best match"} could well be chance ${standing}`;
    return hit.score < further
      ? `It is too far behind the best match (a score of ${further.toFixed(1)} is needed).`
      : `The limit of ${pushLimit(context)} lines is reached.`;
  }

  const results = recollection.found.map((hit): Explained => {
    const pushed = chosen.includes(hit);
    const { id, gist } = hit.memory;
    return {
      id,
      gist,
      pushed,
      score: Number(hit.score.toFixed(2)),
      reason: pushed ? whyPushed(hit) : whyNot(hit),
      evidence: evidenceOf(hit),
    };
  });
  const { memories, total } = recollection.view.page({ states: ["live"], tiers: TIERS }, LISTED);
  const wider = await recall(context, query, { depth: LISTED, withArchived: false, thorough: true });
  const add = ({ id, gist }: Summary, reason: string, hit?: Recalled): void => {
    if (results.some((result) => result.id === id)) return;
    results.push({
      id,
      gist,
      pushed: false,
      score: hit ? Number(hit.score.toFixed(2)) : null,
      reason:
        recollection.view.get(id)?.author === OBSERVER
          ? "It was observed, and comes only with its own command or error."
          : reason,
      evidence: hit ? evidenceOf(hit) : "",
    });
  };
  const liveListed = new Set(live.map(({ memory }) => memory.id));
  for (const hit of liveAmong(wider).slice(0, NEAR_MISSES)) {
    add(hit.memory, "It is too far behind the best match to be considered.", hit);
    liveListed.add(hit.memory.id);
  }
  if (total <= LISTED)
    for (const memory of memories) add(memory, "It has too little in common with the text to be scored.");
  return {
    results,
    others: total <= LISTED ? 0 : total - liveListed.size,
    ranked_by: context.embedder ? "text and meaning" : "text",
  };
}
