// Changes as git holds them: staged, between commits, or in the worktree.

import { EXIT, Failure, tooLarge } from "../base/failure.ts";
import { once } from "../base/once.ts";
import { fieldsOf, git, gitBytes, SLOW } from "../project/git.ts";
import { commitOf, emptyTree, forkPoint } from "../project/revisions.ts";
import { kindOf } from "../shell/disk.ts";
import { Blobs } from "./blobs.ts";
import type { FileChange } from "./change.ts";
import { isBinary } from "./encodings.ts";
import { gitStatus } from "./status.ts";
import { isMisnamed, TEXT_LIMIT, textAt, textOf } from "./texts.ts";

const COMMIT_LIMIT = 2000;

const NO_FILE = "000000";
const nothing = (): undefined => undefined;

/** A move is also the deletion of the old name. */
function withMove(change: FileChange, from: string | undefined): FileChange[] {
  return from === undefined
    ? [change]
    : [
        { ...change, path: from, exists: false, after: nothing },
        { ...change, existed: false, from },
      ];
}

function changesOf(root: string, command: string, args: string[]): FileChange[] {
  const fields = fieldsOf(git(root, [command, "-r", "-z", "--raw", "--no-abbrev", "-M", ...args, "--"], SLOW).stdout);
  const [old, fresh] = [new Blobs(root), new Blobs(root)];
  const changes: FileChange[] = [];
  for (let at = 0; at < fields.length; ) {
    const [oldMode = "", mode = "", oldId = "", id = "", status = ""] = (fields[at++] as string).slice(1).split(" ");
    const from = status.startsWith("R") ? fields[at++] : undefined;
    const path = fields[at++] as string;
    const [before, after] = [old.textOf(oldMode, oldId, path), fresh.textOf(mode, id, path)];
    changes.push(...withMove({ path, existed: oldMode !== NO_FILE, exists: mode !== NO_FILE, before, after }, from));
  }
  return changes;
}

/** In a merge, only what differs from both sides is this commit's doing. */
export function stagedChanges(root: string): FileChange[] {
  const against = (tree: string): FileChange[] =>
    changesOf(root, "diff-index", ["--cached", "--ita-invisible-in-index", tree]);
  const changes = against(commitOf(root, "HEAD") ?? emptyTree(root));
  const other = commitOf(root, "MERGE_HEAD");
  if (!other) return changes;
  const theirs = new Map(against(other).map((change) => [change.path, change]));
  return changes.flatMap((change) => {
    const twin = theirs.get(change.path);
    // Lines that either side brings are not new. Data does not parse when doubled, so it keeps our side alone.
    const isData = /\.(?:jsonc?|toml|ya?ml)$/i.test(change.path);
    const before = (): string | undefined => (isData ? change.before() : [change.before(), twin?.before()].join("\n"));
    return twin ? { ...change, before } : [];
  });
}

export const changesBetween = (root: string, base: string, head: string): FileChange[] =>
  changesOf(root, "diff-tree", [base, head]);

export const changesIn = (root: string, commit: string): FileChange[] =>
  changesOf(root, "diff-tree", ["--root", "--no-commit-id", commit]);

/** Oldest first, without merges. */
export function commitsSince(root: string, ref: string): { commit: string; message: string }[] {
  const flags = [
    "-z",
    "--reverse",
    "--no-merges",
    "--no-show-signature",
    "--format=%H%n%B",
    `--max-count=${COMMIT_LIMIT + 1}`,
  ];
  const entries = fieldsOf(git(root, ["log", ...flags, `${forkPoint(root, ref)}..HEAD`], SLOW).stdout);
  if (entries.length > COMMIT_LIMIT)
    throw new Failure(
      "too_many",
      `There are over ${COMMIT_LIMIT} commits since ${ref}. Name a nearer base.`,
      EXIT.usage,
    );
  return entries.map((entry) => ({
    commit: entry.slice(0, entry.indexOf("\n")),
    message: entry.slice(entry.indexOf("\n") + 1),
  }));
}

export const newFile = (root: string, path: string): FileChange => ({
  path,
  existed: false,
  exists: true,
  before: nothing,
  after: () => textAt(`${root}/${path}`),
});

/** Since the last commit, staged or not, with untracked files. A submodule or an untracked repository is one name, with no text. */
export function workingChanges(root: string, { withRepositories = false } = {}): FileChange[] {
  const old = new Blobs(root);
  const changes = new Map<string, FileChange>();
  for (const { path, staged, unstaged, committed, from } of gitStatus(root, {
    submodules: withRepositories ? "none" : "all",
    withRenames: true,
  })) {
    const [mode = "", id = ""] = committed?.split(" ") ?? [];
    const change = {
      path,
      existed: committed !== null,
      exists: kindOf(`${root}/${path}`) !== undefined || (isMisnamed(path) && staged !== "D" && unstaged !== "D"),
      before: old.textOf(mode, id, path),
      after: once(() => textAt(`${root}/${path}`)),
    };
    for (const one of withMove(change, from)) {
      if (!changes.has(one.path) && (withRepositories || !path.endsWith("/")) && (one.existed || one.exists))
        changes.set(one.path, one);
    }
  }
  return [...changes.values()];
}

/** Tracked and untracked, but not ignored. */
export function filesUnder(folder: string): string[] {
  return [
    ...new Set(fieldsOf(git(folder, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], SLOW).stdout)),
  ];
}

/** The files of a commit, or with no commit of the index. */
export function treeOf(
  root: string,
  commit = "",
): { exists(path: string): boolean; read(path: string): string | undefined } {
  const paths = once(
    () =>
      new Set(
        fieldsOf(git(root, commit ? ["ls-tree", "-r", "-z", "--name-only", commit] : ["ls-files", "-z"], SLOW).stdout),
      ),
  );
  const texts = new Map<string, string | undefined>();
  const exists = (path: string): boolean => paths().has(path);
  const load = (path: string): string | undefined => {
    if (!exists(path)) return undefined;
    const { stdout } = gitBytes(root, ["cat-file", "blob", `${commit}:./${path}`], { maxBuffer: TEXT_LIMIT + 1 });
    if (stdout.length > TEXT_LIMIT && !isBinary(stdout)) throw tooLarge(path, TEXT_LIMIT);
    return textOf(stdout);
  };
  return { exists, read: (path) => texts.getOrInsertComputed(path, load) };
}
