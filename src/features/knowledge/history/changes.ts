// Who changed some files before, and what changed with them.

import { join } from "node:path";
import { startOf } from "../../../core/base/words.ts";
import type { Context } from "../../../core/operation/context.ts";
import { kindOf } from "../../../core/shell/disk.ts";
import { COMMITS, type HistoryBase, isOn, SESSIONS } from "./bases.ts";
import { openCommand } from "./search.ts";
import { type HistoryStore, type StoredEntry, withHistory } from "./store.ts";
import { freshen } from "./upkeep.ts";

const PATIENCE_MS = 300;
/** Older commits tell of a project that has changed since. */
const COMMITS_COMPARED = 200;
/** A commit of more files is a sweep, which says nothing of what belongs together. */
const MOST_FILES = 30;
const LEAST_TIMES = 2;
const LEAST_SHARE = 0.2;
/** A shorter prompt is a "yes" or a "go on". */
const TELLING_PROMPT = 60;

export interface PastChange {
  id: string;
  date: string;
  branch: string | null;
  agent: string;
  /** What was asked for, or the commit's subject. */
  about: string;
  open: string;
}

/** A file that changed in `times` of the `of` commits that changed the paths. */
export interface Companion {
  path: string;
  times: number;
  of: number;
}

export interface PathHistory {
  sessions: PastChange[];
  commits: PastChange[];
  changes_with: Companion[];
}

type IsAsked = (path: string) => boolean;

/** The last entry of each session or commit that changed one, newest first. */
function changing(store: HistoryStore, isAsked: IsAsked, limit: number): StoredEntry[] {
  const paths = (store.db.query("SELECT DISTINCT path FROM change").values().flat() as string[]).filter(isAsked);
  const sql = `SELECT entry.*, max(at) FROM entry WHERE id IN
    (SELECT entry FROM change WHERE path IN (SELECT value FROM json_each(?))) GROUP BY thread ORDER BY at DESC, id LIMIT ?`;
  return store.db.query(sql).all(JSON.stringify(paths), limit) as StoredEntry[];
}

function changeOf(store: HistoryStore, entry: StoredEntry): PastChange {
  const { thread, at, branch, agent, role, text } = entry;
  const clause = "thread = ? AND role = 'prompt' AND at <= ? ORDER BY length(text) >= ? DESC, at DESC LIMIT 1";
  const about = role === "commit" ? text.split("\n", 1)[0] : store.entries(clause, thread, at, TELLING_PROMPT)[0]?.text;
  const date = new Date(at).toISOString();
  return {
    id: thread,
    date,
    branch,
    agent,
    about: startOf(about?.replace(/\s+/g, " ") ?? "", 120),
    open: openCommand(entry),
  };
}

function companionsIn(store: HistoryStore, commits: StoredEntry[], isAsked: IsAsked, root: string): Companion[] {
  const sets = commits.map(({ id }) => store.pathsOf(id)).filter(({ length }) => length <= MOST_FILES);
  return [...Map.groupBy(sets.flat(), (path) => path)]
    .map(([path, { length }]) => ({ path, times: length, of: sets.length }))
    .filter(({ times, of }) => times >= Math.max(LEAST_TIMES, of * LEAST_SHARE))
    .filter(({ path }) => !isAsked(path) && kindOf(join(root, path)))
    .sort((a, b) => b.times - a.times);
}

export async function pathHistory(context: Context, isAsked: IsAsked, limit: number): Promise<PathHistory> {
  const { project } = context;
  const from = async <T>(base: HistoryBase, work: (store: HistoryStore) => T): Promise<T | undefined> => {
    if (!isOn(project, base)) return undefined;
    await freshen(context, base, PATIENCE_MS);
    return withHistory(project, base, work);
  };
  const sessions = await from(SESSIONS, (store) => changing(store, isAsked, limit).map((one) => changeOf(store, one)));
  const ofCommits = await from(COMMITS, (store) => {
    const commits = changing(store, isAsked, COMMITS_COMPARED);
    return {
      commits: commits.slice(0, limit).map((one) => changeOf(store, one)),
      changes_with: companionsIn(store, commits, isAsked, project.root).slice(0, limit),
    };
  });
  return { sessions: sessions ?? [], commits: [], changes_with: [], ...ofCommits };
}
