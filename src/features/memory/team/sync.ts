// Every read starts here, so that a pull, an edit or a branch switch takes effect by itself.
import { lstatSync, type Stats } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../../core/base/digest.ts";
import { messageOf } from "../../../core/base/failure.ts";
import { readText, settledSignature, signatureOf, statIfThere } from "../../../core/base/files.ts";
import type { Context } from "../../../core/operation/context.ts";
import { git } from "../../../core/project/git.ts";
import { reflogSize } from "../../../core/project/head.ts";
import { bestEffort } from "../../../core/project/log.ts";
import { nameOf } from "../../../core/shell/paths.ts";
import { openMarks } from "../../../core/store/marks.ts";
import { FILE_FORMAT } from "../file-version.ts";
import { markdownFilesUnder } from "../markdown-files.ts";
import type { MemoryStore } from "../store.ts";
import { addNote, dropUnusedNotes, TEAM_FOLDER, type TeamNote } from "./notes.ts";

const FILE_LIMIT = 10_000;

type Place = Pick<Context, "project" | "resources">;

export interface TeamView {
  /** By memory id. */
  files: Map<string, { digest: string; owner: number; opens: boolean }>;
  /** Private memories that were shared, and whose file this branch has deleted. */
  withdrawn: Set<string>;
  problems: string[];
  /** Whether this look took in a change. */
  hasChanged: boolean;
}

/** A link could put any file of the user's in front of the model. */
export const isLinked = (root: string): boolean =>
  [".rutter", TEAM_FOLDER].some((step) => lstatSync(join(root, step), { throwIfNoEntry: false })?.isSymbolicLink());

function filesIn(root: string, problems: string[]): Map<string, Stats> {
  const folder = join(root, TEAM_FOLDER);
  if (!statIfThere(folder)?.isDirectory()) return new Map();
  const names = markdownFilesUnder(folder).filter((name) => nameOf(name).toLowerCase() !== "readme.md");
  const refusal = isLinked(root)
    ? "It is reached through a symbolic link"
    : names.length > FILE_LIMIT && "It holds over 10,000 files";
  if (refusal) problems.push(`${TEAM_FOLDER} is skipped. ${refusal}.`);
  return new Map(
    (refusal ? [] : names).flatMap((name) => {
      const stats = lstatSync(join(folder, name), { throwIfNoEntry: false });
      return stats ? [[name, stats]] : [];
    }),
  );
}

function read(root: string, name: string, stats: Stats): { digest: string; note: TeamNote } | { problem: string } {
  const path = `${TEAM_FOLDER}/${name}`;
  try {
    if (!stats.isFile()) return { problem: "It is not a regular file." };
    const text = readText(join(root, path)) ?? "";
    const { parseNote } = require("./file-format.ts") as typeof import("./file-format.ts");
    return { digest: sha256(`${name}\0${text}`).slice(0, 32), note: parseNote(path, text) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

/** A file that one release refused is read again by a release that knows a later format. */
const readAs = (signature: string): string => `${FILE_FORMAT} ${signature}`;

function takeIn(root: string, store: MemoryStore, present: Map<string, Stats>): boolean {
  const { db } = store;
  const known = new Map(
    db.query("SELECT name, signature FROM team_file WHERE worktree = ?").values(root) as [string, string][],
  );
  const changed = [...present].filter(([name, stats]) => known.get(name) !== readAs(signatureOf(stats)));
  const gone = [...known.keys()].filter((name) => !present.has(name));
  if (changed.length + gone.length === 0) return false;
  const found = changed.map(([name, stats]) => ({
    name,
    signature: readAs(settledSignature(stats)),
    ...read(root, name, stats),
  }));
  store.write(() => {
    for (const name of gone) db.query("DELETE FROM team_file WHERE worktree = ? AND name = ?").run(root, name);
    for (const file of found) {
      if ("note" in file) addNote(store, file.digest, file.note);
      const [digest, problem] = "note" in file ? [file.digest, null] : [null, file.problem];
      db.query("REPLACE INTO team_file VALUES (?, ?, ?, ?, ?)").run(root, file.name, file.signature, digest, problem);
    }
    for (const worktree of db.query("SELECT DISTINCT worktree FROM team_file").values().flat() as string[]) {
      if (!statIfThere(worktree)) db.query("DELETE FROM team_file WHERE worktree = ?").run(worktree);
    }
    dropUnusedNotes(store);
  });
  return true;
}

/** The shared files that this branch's commits have touched, which tells a deletion from a branch that never had one. */
function pathsInHistory({ project, resources }: Place, since: string): string[] {
  const { root, gitDir } = project;
  if (!gitDir) return [];
  const index = statIfThere(join(gitDir, "index"));
  const stamp = `${since} ${reflogSize(project) || (index && signatureOf(index))}\n`;
  const kept = resources.use(openMarks).get(root, "team-history", "");
  if (kept?.startsWith(stamp)) return kept.slice(stamp.length).split("\0");
  const args = ["log", `--since=${since}`, "--full-history", "--no-renames", "--format=", "--name-only", "-z"];
  const paths = git(root, [...args, "--", TEAM_FOLDER], { timeout: 2000 }).stdout;
  bestEffort(project, "team history", () => resources.use(openMarks).set(root, "team-history", "", stamp + paths));
  return paths.split("\0");
}

export function syncTeam(place: Place, store: MemoryStore): TeamView {
  const { project } = place;
  const view: TeamView = { files: new Map(), withdrawn: new Set(), problems: [], hasChanged: false };
  const present = filesIn(project.root, view.problems);
  // Where the state cannot be written, what was last taken in stands for the files that are still there.
  view.hasChanged = bestEffort(project, "team files", () => takeIn(project.root, store, present)) ?? false;

  const sql =
    "SELECT name, problem, digest, id, seq, opens FROM team_file LEFT JOIN team_note USING (digest) WHERE worktree = ? ORDER BY name";
  const rows = store.db.query(sql).values(project.root) as [string, string | null, string, string, number, number][];
  for (const [name, problem, digest, id, seq, opens] of rows.filter(([name]) => present.has(name))) {
    const why = problem ?? (view.files.has(id) && `Another file there has the id ${id} too.`);
    if (why) view.problems.push(`${TEAM_FOLDER}/${name} is skipped. ${why}`);
    else view.files.set(id, { digest, owner: -seq, opens: opens > 0 });
  }

  const shared = store.db.query("SELECT id, path, since FROM shared ORDER BY since").values() as [
    string,
    string,
    string,
  ][];
  const absent = shared.filter(([id, path]) => !view.files.has(id) && !present.has(path.slice(TEAM_FOLDER.length + 1)));
  const history = absent[0] && bestEffort(project, "team history", () => pathsInHistory(place, absent[0]?.[2] ?? ""));
  for (const [id, path] of absent) if (history?.includes(path)) view.withdrawn.add(id);
  return view;
}
