// Where HEAD is, and how it came there. Git's files are read where they are text, since hooks ask around every call.

import { readFileSync } from "node:fs";
import { readOwn } from "../base/files.ts";
import { sizeOf } from "../base/stat.ts";
import { git } from "./git.ts";
import type { Project } from "./project.ts";

const ANSWERS_KEPT = 200;
const answers = new Map<string, string>();

/** Differs whenever a reference in a reftable does. Undefined where they are kept in files. */
const tablesOf = ({ gitDir }: Project): string | undefined => gitDir && readOwn(`${gitDir}/reftable/tables.list`);

/** Only git reads a reftable. Its answer is kept while the tables stay as they are. */
function askGit(project: Project, args: string[]): string {
  const tables = tablesOf(project);
  if (!tables) return "";
  if (answers.size > ANSWERS_KEPT) answers.clear();
  return answers.getOrInsertComputed(`${project.gitDir} ${tables} ${args}`, () =>
    git(project.root, args).stdout.trim(),
  );
}

/** Undefined outside git, and on a detached head. */
export function checkedOutBranch(project: Project): string | undefined {
  const written = /^ref: (.+)/.exec((project.gitDir && readOwn(`${project.gitDir}/HEAD`)) || "")?.[1];
  const ref = written === "refs/heads/.invalid" ? askGit(project, ["symbolic-ref", "--quiet", "HEAD"]) : written;
  return /^refs\/heads\/(.+)/.exec(ref ?? "")?.[1];
}

const reflogOf = ({ gitDir }: Project): string => `${gitDir}/logs/HEAD`;

/** Grows with every move of HEAD. */
export const reflogSize = (project: Project): number =>
  sizeOf(reflogOf(project)) ||
  Number(askGit(project, ["rev-list", "--walk-reflogs", "--count", "--ignore-missing", "HEAD"]));

export interface HeadMove {
  /** Such as `commit` or `checkout`. */
  verb: string;
  from: string | undefined;
}

/** Since the reflog had that size, oldest first. */
export function headMovesSince(project: Project, size: number): HeadMove[] {
  const grown = reflogSize(project) - size;
  if (!(grown > 0)) return [];
  if (!tablesOf(project)) {
    const lines = readFileSync(reflogOf(project)).subarray(size).toString();
    return [...lines.matchAll(/^(\w+) .*?\t(\w+)/gm)].map(([, from, verb = ""]) => ({ verb, from }));
  }
  const args = [
    "log",
    "--walk-reflogs",
    "--no-show-signature",
    "--format=%H %gs",
    `--max-count=${grown + 1}`,
    "HEAD",
    "--",
  ];
  const entries = [...askGit(project, args).matchAll(/^(\w+) ?(\w*)/gm)];
  return entries
    .slice(0, grown)
    .map(([, , verb = ""], at) => ({ verb, from: entries[at + 1]?.[1] }))
    .reverse();
}
