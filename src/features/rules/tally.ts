// Counts for `rules stats`.

import { shortHash } from "../../core/base/short-hash.ts";
import type { Context } from "../../core/operation/context.ts";
import { bestEffort } from "../../core/project/log.ts";
import { openMarks } from "../../core/store/marks.ts";
import { type Counts, openTallies } from "../../core/store/tallies.ts";
import type { Breach } from "./model.ts";

export const TALLY = "rule";

export function tally({ project, resources, isTrial }: Context, names: string[], counts: Counts): void {
  if (!isTrial)
    bestEffort(project, "rule counts", () =>
      resources.use(openTallies).add(
        TALLY,
        names.map((name) => [name, counts]),
      ),
    );
}

/** A repeat is the same rule meeting the same actor over the same file or command again, which says its message is not helping. */
export function tallyHits(context: Context, breaches: Breach[]): void {
  for (const [{ name }, own] of Map.groupBy(breaches, ({ rule }) => rule)) {
    const subjects = own.map(({ path, detail }) => shortHash(name, path ?? detail));
    const fresh = bestEffort(context.project, "rule marks", () =>
      context.resources.use(openMarks).add(context.actor, "rule-hit", subjects),
    );
    tally(context, [name], { hits: 1, repeats: Number(fresh?.length === 0) });
  }
}
