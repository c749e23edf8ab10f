import type { Context } from "../../../core/operation/context.ts";
import { cutsFor } from "../../../core/retrieval/calibration.ts";
import { liveAmong, type Recalled, recall } from "../recall.ts";
import { type Summary, TIERS } from "../record.ts";
import { stateOf } from "../render.ts";
import { chosenForPrompt, recallUnasked } from "./choose.ts";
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

/** Takes the hook's own steps, and gives the reason for each outcome. */
export async function explainPush(
  text: string,
  isFailure: boolean,
  context: Context,
): Promise<{ results: Explained[]; others: number; ranked_by: string }> {
  const [command = "", ...output] = text.split("\n");
  const query = isFailure ? failureQuery(command, errorLines(output.join("\n"))) : text;
  const recollection = await recallUnasked(context, query);
  const live = liveAmong(recollection);
  const chosen = isFailure ? chosenForFailure(query, recollection) : chosenForPrompt(context, recollection);
  const judged = judgedForFailure(query, recollection);
  const { first, further } = cutsFor(live, recollection.calibration, recollection.passages);

  function whyNot(hit: Recalled): string {
    if (hit.memory.state !== "live") return `It is ${stateOf(hit.memory)}.`;
    if (isFailure) return judged.get(hit) ?? "It is too far behind the best match.";
    if ((live[0]?.score ?? 0) < first)
      return `${hit === live[0] ? "It is the best match, but" : "Even the best match is"} under the cut of ${first.toFixed(1)}.`;
    return hit.score < further
      ? `It is too far behind the best: a further line needs ${further.toFixed(1)}.`
      : `The limit of ${pushLimit(context)} lines is reached.`;
  }

  const results = recollection.found.map((hit): Explained => {
    const pushed = chosen.includes(hit);
    const passes = isFailure
      ? "It matches the failure closely enough."
      : `It passes the cut of ${(hit === live[0] ? first : further).toFixed(1)}.`;
    const { id, gist } = hit.memory;
    return {
      id,
      gist,
      pushed,
      score: Number(hit.score.toFixed(2)),
      reason: pushed ? passes : whyNot(hit),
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
      reason,
      evidence: hit ? evidenceOf(hit) : "",
    });
  };
  const liveListed = new Set(live.map(({ memory }) => memory.id));
  for (const hit of liveAmong(wider).slice(0, NEAR_MISSES)) {
    add(hit.memory, "It is too far behind the best to make the push's shortlist.", hit);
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
