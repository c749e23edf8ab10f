// Takes in the commits of the local branches, and lets go of those that are on none any more.

import { shortHash } from "../../../core/base/short-hash.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git, mustGit, SLOW } from "../../../core/project/git.ts";
import { packed } from "../../../core/retrieval/passages.ts";
import { clipped } from "../../../core/retrieval/query.ts";
import type { Cleaner } from "./cleaner.ts";
import type { HistoryStore } from "./store.ts";
import { NOTHING_UNREAD, type Unread } from "./unread.ts";

const MOST_COMMITS = 50_000;
const LITTLE_COMMITS = 300;
const BATCH_COMMITS = 2000;
const LONGEST_MESSAGE = 20_000;
const MOST_PATHS = 2000;
const TRUNKS = ["main", "master", "trunk", "develop"];
/** Whatever the person's config says. */
const LOG = ["log", "--no-show-signature", "--no-notes", "--no-color", "--encoding=UTF-8"];

const linesIn = (text: string): string[] => text.split("\n").filter(Boolean);

/** By commit, newest first: the main branch if it is on that, and else one that it is on. */
function branchesOfCommits(root: string, branches: string[], head: string | undefined): Map<string, string | null> {
  const listed = (tips: string[]): [string, string | null][] => {
    const args = [...LOG, `--max-count=${MOST_COMMITS}`, "--format=%H %S", "--stdin"];
    return linesIn(git(root, args, { ...SLOW, input: `${tips.join("\n")}\n` }).stdout).map((line) => [
      line.slice(0, line.indexOf(" ")),
      / refs\/heads\/(.+)/.exec(line)?.[1] ?? null,
    ]);
  };
  const trunk = TRUNKS.map((name) => `refs/heads/${name}`).find((ref) => branches.includes(ref));
  const onTrunk = trunk ? listed([trunk]) : [];
  const oldest = onTrunk.at(-1)?.[0];
  // A branch with a root of its own holds a web site, or some tool's records.
  const related = oldest
    ? linesIn(mustGit(root, ["for-each-ref", "--format=%(refname)", `--contains=${oldest}`, "refs/heads"]))
    : branches;
  return new Map([...listed([...related, ...(head ? [head] : []), ...(trunk ? [`^${trunk}`] : [])]), ...onTrunk]);
}

function read(root: string, store: HistoryStore, commits: Map<string, string | null>, cleaner: Cleaner): void {
  const format = "--format=%x00%x00%H%x00%at%x00%aN%x00%B";
  const args = [...LOG, "--no-walk=unsorted", "--stdin", "--root", "--no-renames", "--name-only", "-z", format];
  const { stdout } = git(root, args, { ...SLOW, input: `${[...commits.keys()].join("\n")}\n` });
  for (const record of stdout.split(/\0\0(?=[\da-f]{40,64}\0\d+\0)/).slice(1)) {
    const [hash = "", seconds, author = "", message = "", ...paths] = record.split("\0");
    if (!commits.has(hash) || store.has(hash)) continue;
    const branch = commits.get(hash);
    cleaner.beginSession();
    store.add(
      {
        key: hash,
        thread: hash,
        at: Number(seconds) * 1000,
        branch: branch ? cleaner.name(branch) : null,
        agent: cleaner.name(author),
        role: "commit",
        text: clipped(cleaner.text(message).trim(), LONGEST_MESSAGE),
      },
      paths.slice(0, MOST_PATHS).flatMap((path) => cleaner.name(path.replace(/^\n/, "")) || []),
    );
  }
}

export function unreadCommits({ project: { root, commonDir } }: Context, store: HistoryStore, isFull: boolean): Unread {
  if (!commonDir) return NOTHING_UNREAD;
  const tips = linesIn(git(root, ["show-ref", "--head", "--heads"]).stdout).map((line) => line.split(" "));
  const digest = shortHash(...tips.flat());
  if (tips.length === 0 || (!isFull && store.note("tips") === digest)) return NOTHING_UNREAD;

  const branches = tips.flatMap(([, ref = ""]) => (ref === "HEAD" ? [] : ref));
  const commits = branchesOfCommits(root, branches, tips.find(([, ref]) => ref === "HEAD")?.[0]);
  const stored = store.db.query("SELECT id, key, branch FROM entry").values() as [number, string, string | null][];
  const known = new Set(stored.map(([, hash]) => hash));
  const unread = [...commits].filter(([hash]) => !known.has(hash));
  const settle = (cleaner: Cleaner): void => {
    for (const [id, hash, before] of stored) {
      const branch = commits.get(hash);
      if (branch === undefined) store.remove(id);
      else if (branch !== before)
        store.db.query("UPDATE entry SET branch = ? WHERE id = ?").run(branch && cleaner.name(branch), id);
    }
    store.setNote("tips", digest);
  };
  const batches = packed(unread, () => 1, BATCH_COMMITS);
  return {
    count: unread.length,
    isLittle: unread.length <= LITTLE_COMMITS,
    batches: [...batches.map((batch) => (cleaner: Cleaner) => read(root, store, new Map(batch), cleaner)), settle],
  };
}
