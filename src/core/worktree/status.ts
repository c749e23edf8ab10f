// The one place that runs and reads `git status`.
import { fieldsOf, git, SLOW } from "../project/git.ts";

/** A file's mode and blob id, or null for no file. */
export type Version = string | null;

export interface StatusEntry {
  /** From the worktree's root. A folder ends in a slash. */
  path: string;
  kind: "tracked" | "unmerged" | "untracked" | "ignored";
  /** Git's letters for the index against the commit, and for the file against the index. A dot is no difference. */
  staged: string;
  unstaged: string;
  committed: Version;
  /** Only where renames are asked for. */
  from?: string;
}

export interface GitStatus {
  head: string | null;
  entries: StatusEntry[];
}

export interface StatusQuery {
  pathspecs?: string[];
  untracked?: "all" | "normal";
  submodules?: "all" | "dirty" | "none";
  withIgnored?: boolean;
  withRenames?: boolean;
}

export const versionOf = (mode = "000000", id = ""): Version => (mode === "000000" ? null : `${mode} ${id}`);

function argsFor({ pathspecs = [], untracked = "all", submodules, withIgnored, withRenames }: StatusQuery): string[] {
  return [
    ..."status --porcelain=v2 -z --branch --no-ahead-behind".split(" "),
    `--untracked-files=${untracked}`,
    withRenames ? "--renames" : "--no-renames",
    ...(submodules ? [`--ignore-submodules=${submodules}`] : []),
    ...(withIgnored ? ["--ignored=matching"] : []),
    "--",
    ...pathspecs,
  ];
}

function parse(output: string): GitStatus {
  const status: GitStatus = { head: null, entries: [] };
  const fields = fieldsOf(output);
  for (let at = 0; at < fields.length; at++) {
    const field = fields[at] as string;
    const [mark] = field;
    if (mark === "#") status.head = /^# branch\.oid (\w+)/.exec(field)?.[1] ?? status.head;
    else if (mark === "?" || mark === "!") {
      const kind = mark === "?" ? "untracked" : "ignored";
      status.entries.push({ path: field.slice(2), kind, staged: ".", unstaged: ".", committed: null });
    } else {
      const parts = field.split(" ");
      status.entries.push({
        path: parts.slice(mark === "u" ? 10 : mark === "2" ? 9 : 8).join(" "),
        kind: mark === "u" ? "unmerged" : "tracked",
        staged: field.charAt(2),
        unstaged: field.charAt(3),
        committed: mark === "u" ? versionOf(parts[4], parts[8]) : versionOf(parts[3], parts[6]),
        from: mark === "2" ? fields[++at] : undefined,
      });
    }
  }
  return status;
}

/** `run` stands in for git where the caller has limits of its own. */
export function gitStatus(
  cwd: string,
  query: StatusQuery = {},
  run = (args: string[]): string => git(cwd, args, SLOW).stdout,
): StatusEntry[] {
  return parse(run(argsFor(query))).entries;
}

export const gitStatusLater = async (
  run: (args: string[]) => Promise<string>,
  query: StatusQuery,
): Promise<GitStatus> => parse(await run(argsFor(query)));
