import type { Context } from "../../operation/context.ts";
import { cutsFor } from "../../retrieval/calibration.ts";
import type { Recalled } from "../recall.ts";
import { TIERS } from "../record.ts";
import { stateOf } from "../render.ts";
import { chosenForFailure, failureQuery, judgedForFailure } from "./failure-match.ts";
import { chosenForPrompt, liveAmong, pushLimit, recallUnasked } from "./push.ts";

interface Explained {
  id: string;
  gist: string;
  pushed: boolean;
  score: number;
  reason: string;
  evidence: string;
}

function evidenceOf({
  signals: { tokenMatch, titleCosine, passageCosine, identifiers, wordPairs, bm25 },
}: Recalled): string {
  const measures = {
    "word likeness": tokenMatch,
    "gist cosine": titleCosine,
    "text cosine": passageCosine,
    BM25: tokenMatch === undefined ? bm25 : undefined,
  };
  const parts = Object.entries(measures).flatMap(([name, value]) =>
    value === undefined ? [] : `${name} ${value.toFixed(2)}`,
  );
  return [
    ...parts,
    ...(identifiers > 0 ? ["an identifier matches"] : []),
    ...(wordPairs > 0 ? [`word pairs ${Math.round(Math.expm1(wordPairs))}`] : []),
  ].join(", ");
}

/** Takes the hook's own steps, and gives the reason for each outcome. */
export async function explainPush(
  text: string,
  isFailure: boolean,
  context: Context,
): Promise<{ results: Explained[]; others: number; ranked_by: string }> {
  const [command = "", ...output] = text.split("\n");
  const query = isFailure ? (failureQuery(command, output.join("\n")) ?? "") : text;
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

  const results = recollection.found.map((hit) => {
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
  const { total } = recollection.shelf.page({ states: ["live"], tiers: TIERS }, 0);
  return { results, others: total - live.length, ranked_by: context.embedder ? "text and meaning" : "text" };
}
