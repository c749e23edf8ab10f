// The files that were changed by commits whose messages are like a query. People describe code in words that it lacks.

import type { Project } from "../../../core/project/project.ts";
import { saturated, TextQuery } from "../../../core/retrieval/text-query.ts";
import { snapshot } from "../../../core/store/database.ts";
import { sum } from "../ranking/signals.ts";
import { COMMITS } from "./bases.ts";
import { type HistoryStore, withHistory } from "./store.ts";

const DEPTH = 100;
const ENTRY_BUDGET = 10_000;
const COMMITS_COUNTED = 30;
const TYPICAL_MESSAGE_TERMS = 15;
/** A commit that changes more says little of any one file. */
const MOST_PATHS = 30;

/** Each commit's likeness, near 1 for a message that holds the whole query, the likest first. */
function likeCommits({ text }: HistoryStore, query: string): [entry: number, likeness: number][] {
  const words = new TextQuery(query, text, text.size());
  const mass = sum([...words.rarities.values()]) || 1;
  const commits = new Map<number, number>();
  for (const passage of text.passages(words.candidates(DEPTH, ENTRY_BUDGET, undefined))) {
    const length = passage.terms.length / TYPICAL_MESSAGE_TERMS;
    const worths = [...words.tally(passage, 1).counts].map(
      ([term, count]) => (words.rarities.get(term) ?? 0) * saturated(count, length, 1.2, 0.5),
    );
    commits.set(passage.owner, Math.max(commits.get(passage.owner) ?? 0, sum(worths) / mass));
  }
  return [...commits].sort((a, b) => b[1] - a[1]);
}

/** By the path from the repository's root. A value near 1 stands for one commit just like the query, to that file alone. */
export const similarChanges = (project: Project, query: string): Promise<Map<string, number>> =>
  withHistory(project, COMMITS, (store) =>
    snapshot(store.db, () => {
      const totals = new Map<string, number>();
      const commits = likeCommits(store, query)
        .values()
        .map(([entry, likeness]) => ({ likeness, paths: store.pathsOf(entry) }))
        .filter(({ paths }) => paths.length > 0 && paths.length <= MOST_PATHS)
        .take(COMMITS_COUNTED);
      for (const { likeness, paths } of commits)
        for (const path of paths) totals.set(path, (totals.get(path) ?? 0) + likeness ** 2 / Math.sqrt(paths.length));
      return new Map(totals.entries().map(([path, total]) => [path, Math.sqrt(total)]));
    }),
  );
