import * as v from "valibot";
import { wholeNumber } from "../../core/base/issues.ts";
import { ageOf } from "../../core/base/words.ts";
import { defineOperation } from "../../core/operation/operation.ts";
import { anchorsOf } from "./anchors/table.ts";
import { mustFind } from "./lookup.ts";
import { getAnywhere, readPersonal } from "./personal.ts";
import { anchorKey, type Push, pushesOf } from "./push-log.ts";
import { IdSchema } from "./record.ts";
import { MemoryView } from "./view.ts";

function reasonFor(view: MemoryView, moment: string, { id, anchor, pinned }: Push["memories"][number]): string {
  if (moment === "prompt") return "It matched a prompt.";
  if (moment === "failure") return "It matched the error of a failed command.";
  if (moment === "subagent") return "It matched a subagent's task.";
  if (moment === "opening") return `A session began, and it ${pinned ? "is pinned" : "is a decision"}.`;
  const touched = anchorsOf(view.store, view.holderOf(id)).find(({ paths }) => anchorKey(paths) === anchor);
  if (!touched) return "A call touched something that it was anchored to.";
  return `A call ${touched.kind === "command" ? "ran" : "touched"} ${touched.pattern}.`;
}

export const listPushes = defineOperation({
  name: "memory_pushes",
  summary: "List the memories that agents were lately shown unasked, and why. Newest first.",
  tier: "shell",
  input: v.strictObject({ id: v.optional(IdSchema), limit: v.optional(wholeNumber(1, 10_000), 20) }),
  cli: { positionals: ["id"], help: { id: "Only this memory", limit: "How many" } },
  run({ id, limit }, context) {
    const view = new MemoryView(context);
    const only = id && (view.find(id) ?? readPersonal(context.project, (own) => own.find(id)) ?? mustFind(view, id)).id;
    const all = pushesOf(context)
      .flatMap(({ memories, ...push }) => memories.map((shown) => ({ push, shown })))
      .filter(({ shown }) => !only || shown.id === only);
    const gists = new Map<string, string | null>();
    const pushes = all.slice(0, limit).map(({ push, shown }) => ({
      ...push,
      id: shown.id,
      /** Null once it is erased, or where this worktree lacks its file. */
      gist: gists.getOrInsertComputed(shown.id, (one) => getAnywhere(view, one)?.gist ?? null),
      reason: reasonFor(view, push.moment, shown),
      score: shown.score ?? null,
      evidence: shown.evidence ?? null,
    }));
    return { pushes, total: all.length };
  },
  render: ({ pushes }) =>
    pushes
      .map(({ at, id, gist, reason, score, evidence }) => {
        const measures = score === null ? "" : ` Score ${score.toFixed(1)}${evidence ? ` (${evidence})` : ""}.`;
        return `${ageOf(at)}: [${id}] ${gist ?? "(no longer here)"}\n    ${reason}${measures}`;
      })
      .join("\n") || "Nothing has been pushed yet.",
});
