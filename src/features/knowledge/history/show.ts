// What surrounds a result. It comes from the store, where it is redacted, and stays when the transcript is pruned.

import { Failure } from "../../../core/base/failure.ts";
import type { Context } from "../../../core/operation/context.ts";
import { basesOn } from "./bases.ts";
import { openCommand } from "./search.ts";
import { type Entry, type HistoryStore, type StoredEntry, withHistory } from "./store.ts";

export interface Shown {
  knowledge_base: string;
  /** The session's id, or the commit's. */
  path: string;
  steps: (Pick<Entry, "branch" | "agent" | "role" | "text"> & { date: string; files: string[]; asked: boolean })[];
  /** Commands that go on from either end. */
  earlier: string | null;
  later: string | null;
}

function around(store: HistoryStore, asked: StoredEntry, reach: number): Omit<Shown, "knowledge_base"> {
  const { thread, at, id } = asked;
  const [before, after] = [
    "thread = ? AND (at, id) < (?, ?) ORDER BY at DESC, id DESC LIMIT ?",
    "thread = ? AND (at, id) > (?, ?) ORDER BY at, id LIMIT ?",
  ].map((clause) => store.entries(clause, thread, at, id, 2 * reach + 1)) as [StoredEntry[], StoredEntry[]];
  const onward = (beyond: StoredEntry[]): string | null =>
    beyond.length > reach ? `${openCommand(beyond.at(-1) as StoredEntry)} --around ${reach}` : null;
  return {
    path: thread,
    steps: [...before.slice(0, reach).reverse(), asked, ...after.slice(0, reach)].map((entry) => ({
      date: new Date(entry.at).toISOString(),
      branch: entry.branch,
      agent: entry.agent,
      role: entry.role,
      text: entry.text,
      files: store.pathsOf(entry.id),
      asked: entry === asked,
    })),
    earlier: onward(before),
    later: onward(after),
  };
}

/** `id` starts an entry's key, or a session's id for that session's beginning. */
export async function show({ project }: Context, id: string, reach: number): Promise<Shown> {
  const bases = basesOn(project);
  if (bases.length === 0)
    throw new Failure("history_off", "History is off here. `rutter memory learn` switches it on.");
  for (const column of ["key", "thread"])
    for (const base of bases) {
      const shown = await withHistory(project, base, (store) => {
        const [entry] = store.entries(`${column} >= ?1 AND ${column} < ?1 || '~' ORDER BY at, id LIMIT 1`, id);
        return entry && around(store, entry, reach);
      });
      if (shown) return { knowledge_base: base.name, ...shown };
    }
  throw new Failure("not_found", `The history has nothing with the id ${id}. A search gives ids.`);
}
